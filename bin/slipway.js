#!/usr/bin/env node
import '../out/cli/slipway.js';
