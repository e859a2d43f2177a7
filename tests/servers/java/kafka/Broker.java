import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;

/** Formats the storage and runs the broker, which saves starting a second JVM. */
public class Broker {
  public static void main(String[] arguments) {
    String cluster = "--cluster-id=" + Uuid.randomUuid();
    int status = StorageTool.execute(new String[] {"format", cluster, "-c", arguments[0]}, System.out);
    if (status != 0) {
      System.exit(status);
    }
    Kafka.main(arguments);
  }
}
