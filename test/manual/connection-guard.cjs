// Loaded into every Node process of an example, so that one which names no host cannot reach a default port.
const { Socket } = process.getBuiltinModule('node:net');

const allowed = process.env.ALLOWED_ADDRESSES.split(',');
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const address = typeof first === 'object' ? `${first.host}:${first.port}` : `${second}:${first}`;
  if (!allowed.includes(address)) {
    process.stderr.write(`An example tried to reach ${address}, which is no server of the test.\n`);
    process.exit(99);
  }
  return connect.apply(this, args);
};
