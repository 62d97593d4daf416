import { isInFirstHalf, testExamples } from './examples.js';

await testExamples(isInFirstHalf);
