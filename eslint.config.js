import js from '@eslint/js';
import vue from 'eslint-plugin-vue';
import globals from 'globals';
import ts from 'typescript-eslint';

// In main/, imports point down this list and never up.
const LAYERS = 'desktop cli api worker runs remote jobs cluster workloads compute formats support'.split(' ');

const ELECTRON = { regex: '^electron($|/)', message: 'Only main/desktop imports electron.' };
const SSH2 = { regex: '^ssh2($|/)', message: 'Only main/remote imports ssh2.' };
const ENGINE = {
  regex: '^(\\.\\./)+(compute/|formats/|workloads/(?!([^/]+/)?settings$))',
  message: "jobs/ and cluster/ know only a workload's settings schema.",
};

const restrict = (patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] });

function layerRules(layer, index) {
  const above = LAYERS.slice(0, index).join('|');
  return {
    files: [`main/${layer}/**`],
    rules: restrict([
      ...(above ? [{ regex: `^(\\.\\./)+(${above}|app)/`, message: `main/${layer} imports only lower layers.` }] : []),
      ...(layer === 'desktop' ? [] : [ELECTRON]),
      ...(layer === 'remote' ? [] : [SSH2]),
      ...(['jobs', 'cluster'].includes(layer) ? [ENGINE] : []),
    ]),
  };
}

export default ts.config(
  { ignores: ['out/', 'build/', 'dist/', '.*/', 'test-results/'] },
  js.configs.recommended,
  ts.configs.recommended,
  vue.configs['flat/recommended'],
  vue.configs['no-layout-rules'],
  {
    languageOptions: { globals: globals.node, parserOptions: { parser: ts.parser } },
    rules: {
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'vue/no-v-html': 'error',
      'vue/require-default-prop': 'off',
    },
  },
  {
    files: ['{main,app,scripts}/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  ...LAYERS.map(layerRules),
  {
    files: ['app/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-globals': ['error', 'process', 'Buffer', 'require'],
      ...restrict([
        ELECTRON,
        { regex: '^node:', message: 'The renderer has no Node.' },
        { regex: '/main/api/', allowTypeImports: true, message: "app/ imports only main/api's types." },
        { regex: '/main/(?!api/|support/(collections|units|proxy)$)', message: "app/ imports only main/api's types." },
      ]),
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
