CREATE TIMESERIES root.`plant`.`a.b`.`Device` TEXT;
CREATE TIMESERIES root.`plant`.`a.b`.`empty` DOUBLE;
CREATE TIMESERIES root.`plant`.`a.b`.`风 速` INT64;
INSERT INTO root.`plant`.`a.b`(time,`Device`,`empty`,`风 速`) VALUES (1,'one',null,10);
SHOW DEVICES root.`plant`.`a.b` WHERE DEVICE CONTAINS '(9007199254740993,null,null,20)';
