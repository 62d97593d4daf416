import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.tsfile.common.conf.TSFileDescriptor;
import org.apache.tsfile.encoding.decoder.Decoder;
import org.apache.tsfile.enums.TSDataType;
import org.apache.tsfile.file.metadata.*;
import org.apache.tsfile.file.metadata.enums.*;
import org.apache.tsfile.read.*;
import org.apache.tsfile.read.common.*;
import org.apache.tsfile.read.expression.QueryExpression;
import org.apache.tsfile.utils.Binary;
import org.apache.tsfile.write.TsFileWriter;
import org.apache.tsfile.write.record.TSRecord;
import org.apache.tsfile.write.record.datapoint.*;
import org.apache.tsfile.write.schema.*;

/** Writes samples into a folder with the official library, then lists each TsFile there as the library reads it. */
public class Library {
  static final int ROWS = 700;

  public static void main(String[] args) throws Exception {
    File folder = new File(args[0]);
    TSFileDescriptor.getInstance().getConfig().setMaxNumberOfPointsInPage(200);
    for (TSEncoding encoding : TSEncoding.values()) write(folder, encoding.name(), encoding, CompressionType.LZ4);
    for (CompressionType each : CompressionType.values()) write(folder, each.name(), TSEncoding.PLAIN, each);
    for (File file : folder.listFiles((parent, name) -> name.endsWith(".tsfile"))) list(file);
  }

  static void write(File folder, String name, TSEncoding encoding, CompressionType compressor) throws Exception {
    List<IMeasurementSchema> schemas = new ArrayList<>();
    for (String type : List.of("BOOLEAN", "INT32", "INT64", "FLOAT", "DOUBLE", "TEXT")) {
      if (!takes(encoding, TSDataType.valueOf(type))) continue;
      schemas.add(new MeasurementSchema("s" + type, TSDataType.valueOf(type), encoding, compressor));
    }
    if (schemas.isEmpty()) return;
    try (TsFileWriter writer = new TsFileWriter(new File(folder, name + ".tsfile"))) {
      for (IMeasurementSchema schema : schemas) writer.registerTimeseries("root.db.alone", schema);
      writer.registerAlignedTimeseries("root.db.aligned", schemas);
      Random random = new Random(1);
      for (int row = 0; row < ROWS; row++) {
        for (String device : List.of("root.db.alone", "root.db.aligned")) {
          TSRecord record = new TSRecord(device, row * 10L + random.nextInt(5) - 100);
          for (IMeasurementSchema schema : schemas) {
            if (random.nextInt(10) > 0) record.addTuple(point(schema.getType(), encoding, row, random));
          }
          if (!record.dataPointList.isEmpty()) writer.writeRecord(record);
        }
        if (row == 600) writer.flush();
      }
    }
  }

  static boolean takes(TSEncoding encoding, TSDataType type) {
    if (encoding == TSEncoding.DICTIONARY) return type == TSDataType.TEXT;
    try {
      new MeasurementSchema("s", type, encoding).getValueEncoder();
      return Decoder.getDecoderByType(encoding, type) != null;
    } catch (RuntimeException refusal) {
      return false;
    }
  }

  /** Runs of one value, small steps, and values that use every bit, by turns. */
  static DataPoint point(TSDataType type, TSEncoding encoding, int row, Random random) {
    int phase = row / 40 % 3;
    long whole = phase == 0 ? 300L * (row / 20) - 900 : phase == 1 ? row + random.nextInt(9) : random.nextLong();
    if (encoding == TSEncoding.REGULAR) whole = row * 3L;
    if (encoding == TSEncoding.SPRINTZ && phase == 2) whole = type == TSDataType.INT64 ? whole >> 20 : (int) whole >> 8;
    double decimal = phase == 2 ? random.nextGaussian() * Math.pow(10, row % 20) : whole / 100.0;
    String name = "s" + type;
    return switch (type) {
      case BOOLEAN -> new BooleanDataPoint(name, whole % 8 > 2);
      case INT32 -> new IntDataPoint(name, (int) whole);
      case INT64 -> new LongDataPoint(name, whole);
      case FLOAT -> new FloatDataPoint(name, (float) decimal);
      case DOUBLE -> new DoubleDataPoint(name, decimal);
      default -> new StringDataPoint(name, new Binary("é".repeat((int) (whole & 7)), StandardCharsets.UTF_8));
    };
  }

  static void list(File file) throws Exception {
    try (TsFileSequenceReader index = new TsFileSequenceReader(file.getPath());
        PrintWriter out = new PrintWriter(file.getPath() + ".txt", StandardCharsets.UTF_8)) {
      TsFileReader reader = new TsFileReader(index);
      for (IDeviceID device : index.getAllDevices()) {
        for (String name : index.readDeviceMetadata(device).keySet()) {
          Path path = new Path(device, name, false);
          if (!index.readBloomFilter().contains(path.getFullPath())) throw new Error("the filter lacks " + path);
          if (name.isEmpty()) continue;
          var rows = reader.query(QueryExpression.create(new ArrayList<>(List.of(path)), null));
          while (rows.hasNext()) {
            RowRecord row = rows.next();
            Field field = row.getFields().get(0);
            if (field == null || field.getDataType() == null) continue;
            out.println(path.getFullPath() + " " + row.getTimestamp() + " " + text(field));
          }
        }
      }
    }
  }

  static String text(Field field) {
    return switch (field.getDataType()) {
      case BOOLEAN -> field.getBoolV() ? "1" : "0";
      case INT32, DATE -> "" + field.getIntV();
      case INT64, TIMESTAMP -> "" + field.getLongV();
      case FLOAT -> "" + Double.doubleToLongBits(field.getFloatV());
      case DOUBLE -> "" + Double.doubleToLongBits(field.getDoubleV());
      default -> HexFormat.of().formatHex(field.getBinaryV().getValues());
    };
  }
}
