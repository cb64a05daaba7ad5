import { vi } from 'vitest';

// The product has no way to load the emulator, so the tests step in where it loads a module.
vi.mock('../../main/compute/native/addon', { spy: true });
