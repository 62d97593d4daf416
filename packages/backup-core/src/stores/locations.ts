import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Store } from './store.js';

/** Where folders are in relation to each other, whichever symbolic links they were named through. */

const URL_ROOT = /^[a-z][a-z\d+.-]+:\/\/[^/]*/i;

export function isUrl(location: string): boolean {
  return URL_ROOT.test(location);
}

export function isTarName(location: string): boolean {
  return /\.tar$/i.test(location.replace(URL_ROOT, ''));
}

/** A URL as it is, or a path with its links resolved as far as it exists. */
export function realLocationOf(location: string): string {
  if (!path.isAbsolute(location)) return location;
  if (existsSync(location)) return realpathSync(location);
  const outer = path.dirname(location);
  return outer === location ? location : path.join(realLocationOf(outer), path.basename(location));
}

/** The bucket, cluster or drive. Empty for what is neither a URL nor an absolute path. */
function rootOf(location: string): string {
  return URL_ROOT.exec(location)?.[0] ?? path.parse(location).root;
}

function pathFromRoot(location: string): string {
  return path.posix.resolve('/', location.slice(rootOf(location).length).replaceAll(path.sep, '/'));
}

/** How many folders lie between a location and its root, itself included. */
export function depthOf(location: string): number {
  return pathFromRoot(location).split('/').filter(Boolean).length;
}

/** The way from one location to another as they are spelled. Undefined if they are not in one store. */
function wayBetween(from: string, to: string): string | undefined {
  if (rootOf(from) !== rootOf(to)) return undefined;
  return path.posix.relative(pathFromRoot(from), pathFromRoot(to));
}

/** The way between the real places of two folders: empty if they are one, undefined if they are not in one store. */
export function pathBetween(from: string, to: string): string | undefined {
  return wayBetween(realLocationOf(from), realLocationOf(to));
}

/** Whether `inner` is the folder `outer`, or lies in it. */
export function isInFolder(outer: string, inner: string): boolean {
  const way = pathBetween(outer, inner);
  return way !== undefined && way.split('/')[0] !== '..';
}

/** The folder at `location`, opened with the keys of `store`. Undefined if it is in another store. */
export function folderAt(store: Store, location: string): Store | undefined {
  const way = wayBetween(store.location, location);
  if (way === undefined) return undefined;
  return way === '' ? store : store.at(way);
}

/** The same folder under its real name, from which `..` leads to its real neighbours. */
export function withoutLinks(store: Store): Store {
  return folderAt(store, realLocationOf(store.location)) ?? store;
}

/** The folder that holds a file, and its name there. A link is followed, so that it is not replaced. */
export function placeOf(file: Store): { readonly folder: Store; readonly name: string } {
  const real = withoutLinks(file);
  const folder = real.at('..');
  return { folder, name: real.location.slice(folder.location.length).replace(/^[/\\]/, '') };
}
