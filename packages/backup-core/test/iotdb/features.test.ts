import { expect, test } from '@jest/globals';
import { type Feature, featuresOf, isSupportedRelease } from '../../src/iotdb/features.js';

test.each<[Feature, string, string]>([
  ['privilegesByKind', '1.2.2', '1.3.0'],
  ['ttlPatterns', '1.3.2', '1.3.3'],
  ['tables', '1.3.5', '2.0.1-beta'],
  ['ownTimeColumn', '2.0.7', '2.0.10-SNAPSHOT'],
  ['capsReplies', '2.0.2', '2.1.0'],
])('%s is not in %s, and is in %s', (feature, without, having) => {
  expect([featuresOf(without).has(feature), featuresOf(having).has(feature)]).toEqual([false, true]);
});

test('a build without a number counts as the newest', () => {
  expect(featuresOf('UNKNOWN')).toEqual(featuresOf('99.0.0'));
  expect(['1.1.2', '1.2.0', 'UNKNOWN'].map(isSupportedRelease)).toEqual([false, true, true]);
});
