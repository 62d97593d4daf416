import { RecentMap } from './recent-map.js';

/** Works out a result once for each object. Thousands of devices mostly share one list of columns. */
export function perObject<Key extends object, Result>(work: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, work(key));
    return results.get(key) as Result;
  };
}

const MOST_RECENT = 16;

/** Gives one object for values that are equal as JSON and come close together, so that they share memory and results. */
export function sharing<Value>(): (value: Value) => Value {
  const recent = new RecentMap<string, Value>(MOST_RECENT);
  return (value) => {
    const text = JSON.stringify(value);
    const shared = recent.get(text) ?? value;
    recent.set(text, shared);
    return shared;
  };
}
