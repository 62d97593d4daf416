import java.io.File;
import java.util.List;
import org.apache.iotdb.tsfile.file.metadata.enums.*;
import org.apache.iotdb.tsfile.read.common.Path;
import org.apache.iotdb.tsfile.write.TsFileWriter;
import org.apache.iotdb.tsfile.write.record.TSRecord;
import org.apache.iotdb.tsfile.write.record.datapoint.*;
import org.apache.iotdb.tsfile.write.schema.MeasurementSchema;

/** Writes a TsFile of version 3, with more devices than one node of its index takes. Every second one is aligned. */
public class Version3 {
  public static void main(String[] args) throws Exception {
    var count = new MeasurementSchema("n", TSDataType.INT64, TSEncoding.RLE);
    var level = new MeasurementSchema("x", TSDataType.DOUBLE, TSEncoding.GORILLA);
    try (TsFileWriter writer = new TsFileWriter(new File(args[0]))) {
      for (int device = 0; device < 300; device++) {
        Path path = new Path("root.old.d" + device);
        if (device % 2 == 0) writer.registerTimeseries(path, List.of(count, level));
        else writer.registerAlignedTimeseries(path, List.of(count, level));
        for (int time = 0; time < 3; time++) {
          TSRecord record = new TSRecord(time, path.getFullPath());
          record.addTuple(new LongDataPoint("n", Long.MAX_VALUE - device)).addTuple(new DoubleDataPoint("x", time / 7.0));
          if (device % 2 == 0) writer.write(record);
          else writer.writeAligned(record);
        }
      }
    }
  }
}
