CREATE ALIGNED TIMESERIES root.`plant`.`line`.`pump`(`flow` DOUBLE, `state` INT32);
INSERT INTO root.`plant`.`line`.`pump`(time,`flow`,`state`) ALIGNED VALUES (1700000000000,1.5,1),(1700000000002,3.5,null);
