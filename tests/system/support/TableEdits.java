import java.io.IOException;
import java.util.Locale;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;

/** Commits delete files that Spark SQL never writes, to an unpartitioned (id, label) table. */
public final class TableEdits {
  private TableEdits() {}

  public static void deleteByEquality(Table table, String formatName, long id) throws IOException {
    FileFormat format = FileFormat.fromString(formatName);
    Schema key = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(format)
            .equalityFieldIds(new int[] {key.findField("id").fieldId()})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(newFile(table, format), table.spec(), null);
    try (writer) {
      writer.write(GenericRecord.create(key).copy("id", id));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
  }

  /**
   * Writes a position delete with the optional row column. Iceberg Java has dropped its writer for
   * these, but Flink left many behind, so this writes the same schema as a data file.
   */
  public static void deleteByPositionWithRow(
      Table table, String formatName, String dataFile, long position, long id, String label)
      throws IOException {
    FileFormat format = FileFormat.fromString(formatName);
    Schema schema = DeleteSchemaUtil.posDeleteSchema(table.schema());
    Record row = GenericRecord.create(table.schema()).copy("id", id, "label", label);
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder()
            .dataSchema(schema)
            .dataFileFormat(format)
            .build()
            .newDataWriter(newFile(table, format), table.spec(), null);
    try (writer) {
      writer.write(
          GenericRecord.create(schema).copy("file_path", dataFile, "pos", position, "row", row));
    }
    DataFile written = writer.toDataFile();
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofPositionDeletes()
                .withPath(written.location())
                .withFormat(format)
                .withFileSizeInBytes(written.fileSizeInBytes())
                .withRecordCount(written.recordCount())
                .build())
        .commit();
  }

  private static EncryptedOutputFile newFile(Table table, FileFormat format) {
    String name = UUID.randomUUID() + "-deletes." + format.name().toLowerCase(Locale.ROOT);
    String location = table.locationProvider().newDataLocation(name);
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }
}
