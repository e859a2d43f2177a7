import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.hadoop.hive.metastore.txn.TxnUtils;

/** Hive Metastore 3.1. Its own main would bind every interface. */
public class LoopbackMetastore {
  public static void main(String[] arguments) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("test", conf, false), false);
    LoopbackThrift.serve(
        MetastoreConf.getIntVar(conf, MetastoreConf.ConfVars.SERVER_PORT),
        new TUGIBasedProcessor<>(handler),
        new TUGIContainingTransport.Factory(),
        TxnUtils.getTxnStore(conf)::performTimeOuts);
  }
}
