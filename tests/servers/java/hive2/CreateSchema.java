import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.jdo.PersistenceManager;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;

/**
 * Usage: CreateSchema DATABASE. Hive 2.3 publishes no SQL script, so its tables are made from its
 * object model. Left to do that on first use, concurrent requests would race to make them.
 */
public class CreateSchema {
  public static void main(String[] arguments) throws Exception {
    String url = "jdbc:derby:" + arguments[0];
    System.setProperty("javax.jdo.option.ConnectionURL", url + ";create=true");
    System.setProperty("datanucleus.schema.autoCreateAll", "true");
    System.setProperty("datanucleus.connectionPoolingType", "None");
    System.setProperty("hive.metastore.schema.verification", "false");
    HiveConf conf = new HiveConf();
    TxnDbUtil.prepDb(conf);

    ObjectStore store = new ObjectStore();
    store.setConf(conf);
    PersistenceManager manager = store.getPersistenceManager();
    try (InputStream model = ObjectStore.class.getResourceAsStream("/package.jdo")) {
      Matcher classes =
          Pattern.compile("<class name=\"(\\w+)\"(?![^>]*embedded-only)")
              .matcher(new String(model.readAllBytes()));
      while (classes.find()) {
        String name = "org.apache.hadoop.hive.metastore.model." + classes.group(1);
        manager.getExtent(Class.forName(name));
      }
    }
    store.shutdown();
    LoadSchema.shutDown(url);
  }
}
