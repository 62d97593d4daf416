import { afterAll, jest } from '@jest/globals';
import { cleanUp } from './clean-up.js';

// Time enough to fetch and start a server on a busy machine.
jest.setTimeout(600_000);

afterAll(cleanUp);
