import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.MetaStoreUtils;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.txn.TxnUtils;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.hive.thrift.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.TProcessor;
import org.apache.thrift.transport.TTransportFactory;

/** Hive Metastore 2.3, with or without Kerberos. Its own main would bind every interface. */
public class LoopbackMetastore {
  public static void main(String[] arguments) throws Exception {
    HiveConf conf = new HiveConf();
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("test", conf, false), false);

    TProcessor processor = new TUGIBasedProcessor<>(handler);
    TTransportFactory transports = new TUGIContainingTransport.Factory();
    if (conf.getBoolVar(ConfVars.METASTORE_USE_THRIFT_SASL)) {
      HadoopThriftAuthBridge.Server kerberos =
          ShimLoader.getHadoopThriftAuthBridge()
              .createServer(
                  conf.getVar(ConfVars.METASTORE_KERBEROS_KEYTAB_FILE),
                  conf.getVar(ConfVars.METASTORE_KERBEROS_PRINCIPAL));
      processor = kerberos.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler));
      transports = kerberos.createTransportFactory(MetaStoreUtils.getMetaStoreSaslProperties(conf));
    }
    LoopbackThrift.serve(
        conf.getIntVar(ConfVars.METASTORE_SERVER_PORT),
        processor,
        transports,
        TxnUtils.getTxnStore(conf)::performTimeOuts);
  }
}
