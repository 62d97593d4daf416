import { expect, test } from '@jest/globals';
import { addressOfBucket } from '../../src/stores/s3/address.js';
import { serverEncryptionOf, storageClassOf } from '../../src/stores/s3/object-settings.js';

test.each([
  ['oss-cn-hangzhou.aliyuncs.com', 'virtual'],
  ['OSS-cn-hangzhou-internal.aliyuncs.com', 'virtual'],
  ['s3.oss-ap-southeast-1.aliyuncs.com', 'virtual'],
  ['cos.ap-guangzhou.myqcloud.com', 'virtual'],
  ['cos-internal.ap-beijing.tencentcos.cn', 'virtual'],
  ['minio.example.com:9000', 'path'],
  ['plant.example.com', 'path'],
  ['oss-cn-hangzhou.aliyuncs.com.example.com', 'path'],
  ['10.0.0.5:9000', 'path'],
])('a bucket at %s is addressed in %s style', (host, style) => {
  expect(addressOfBucket('plant', { s3Endpoint: `https://${host}` })).toEqual({
    endpoint: `https://${host.toLowerCase()}/`,
    forcePathStyle: style === 'path',
  });
});

test("a provider's endpoint may begin with the bucket's name", () => {
  expect(addressOfBucket('plant-125', { s3Endpoint: 'https://plant-125.cos.ap-beijing.myqcloud.com' })).toEqual({
    endpoint: 'https://cos.ap-beijing.myqcloud.com/',
    forcePathStyle: false,
  });
});

test('the option decides, where it can be followed', () => {
  const isPath = (s3Endpoint: string | undefined, s3Addressing?: 'path' | 'virtual') =>
    addressOfBucket('plant', { s3Endpoint, s3Addressing }).forcePathStyle;
  expect([isPath(undefined), isPath(undefined, 'path')]).toEqual([false, true]);
  expect(isPath('https://cos.ap-beijing.myqcloud.com', 'path')).toBe(true);
  expect(isPath('https://store.example.com', 'virtual')).toBe(false);
  for (const host of ['10.0.0.5', '[::1]']) expect(() => isPath(`http://${host}:9000`, 'virtual')).toThrow('host name');
});

test.each(['GLACIER', 'glacier', 'DEEP_ARCHIVE', 'ARCHIVE', 'ColdArchive'])('the class %s is refused', (name) => {
  expect(() => storageClassOf({ s3StorageClass: name })).toThrow('cannot be read at once');
});

test.each(['GLACIER_IR', 'STANDARD_IA', 'MAZ_STANDARD_IA'])('the class %s is left to the server', (name) => {
  expect(storageClassOf({ s3StorageClass: name })).toBe(name);
});

test('what no header can hold is refused', () => {
  expect(() => storageClassOf({ s3StorageClass: '' })).toThrow('--s3-storage-class');
  expect(() => serverEncryptionOf({ s3SseKey: 'a\nb' })).toThrow('--s3-sse-key');
});
