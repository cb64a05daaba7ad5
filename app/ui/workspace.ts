import { shallowRef } from 'vue';

/** Set before any screen is mounted. */
export const workspace = shallowRef({ path: '', name: '' });
