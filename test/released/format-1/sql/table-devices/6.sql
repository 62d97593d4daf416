SET SQL_DIALECT=TABLE;
SELECT database FROM information_schema.databases WHERE database = '(0,''idle'',''z'',''no rows'')';
