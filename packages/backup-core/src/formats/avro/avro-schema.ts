import type { DataType } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { fieldNames, timeField } from '../interchange/field-names.js';

const TIME_UNITS: Readonly<Record<Precision, string>> = { ms: 'millis', us: 'micros', ns: 'nanos' };

/** What Avro forbids in a name, and what would look like an escape. */
const NEEDS_ESCAPE = /\W|^\d|_(?=x[\dA-F]{4})/g;

function escapeUnit(unit: string): string {
  return `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
}

/** Spells each UTF-16 unit that cannot stay as `_xHHHH_`. JavaScript readers also fail on names such as `constructor`. */
function avroName(name: string): string {
  return name in Object.prototype ? escapeUnit(name) + name.slice(1) : name.replace(NEEDS_ESCAPE, escapeUnit);
}

export function avroColumnNames(entity: Entity): string[] {
  return fieldNames(entity, []).map(avroName);
}

/** The time, and then each column. */
export function avroFieldNames(entity: Entity): string[] {
  return [avroName(timeField(entity)), ...avroColumnNames(entity)];
}

function avroType(type: DataType, precision: Precision): string | object {
  switch (type) {
    case 'INT32':
      return 'int';
    case 'INT64':
      return 'long';
    case 'TEXT':
    case 'STRING':
      return 'string';
    case 'BLOB':
      return 'bytes';
    case 'DATE':
      return { type: 'int', logicalType: 'date' };
    case 'TIMESTAMP':
      return { type: 'long', logicalType: `timestamp-${TIME_UNITS[precision]}` };
    default:
      return type.toLowerCase();
  }
}

/** The JSON schema of a row: its time, then each column or null. */
export function rowSchema(entity: Entity, precision: Precision): string {
  const [timeName, ...names] = avroFieldNames(entity);
  const time = { name: timeName, type: avroType('TIMESTAMP', precision) };
  const columns = names.map((name, index) => ({
    name,
    type: ['null', avroType(entity.columns[index].type, precision)],
    default: null,
  }));
  return JSON.stringify({ type: 'record', name: 'Row', namespace: 'iotdb', fields: [time, ...columns] });
}
