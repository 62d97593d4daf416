import { isInFirstHalf, testExamples } from './examples.js';

await testExamples((path) => !isInFirstHalf(path));
