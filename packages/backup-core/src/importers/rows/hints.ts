export const MEND_LINE_HINT = 'Mend the line, or go on without it with --error-output.';
export const NAME_PLACE_HINT = 'Name a device with --device root.a.b, or a table with --table db.t.';
