import { createApp } from 'vue';
import AppShell from './shell/AppShell.vue';
import { showError } from './ui/toasts';
import './ui/theme.css';
import './ui/base.css';

const app = createApp(AppShell);
// No failure passes in silence: what a screen does not handle itself becomes a notice.
app.config.errorHandler = showError;
window.addEventListener('unhandledrejection', ({ reason }) => showError(reason));
app.mount('#app');
