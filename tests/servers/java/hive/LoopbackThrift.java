import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.thrift.TProcessor;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportException;
import org.apache.thrift.transport.TTransportFactory;

/** The part of a metastore's main that is the same in Hive 2 and 3, bound to loopback only. */
class LoopbackThrift {
  static void serve(int port, TProcessor processor, TTransportFactory transports, Runnable expireLocks)
      throws TTransportException {
    Executors.newSingleThreadScheduledExecutor()
        .scheduleWithFixedDelay(expireLocks, 1, 1, TimeUnit.SECONDS);
    TServerSocket socket = new TServerSocket(new InetSocketAddress("127.0.0.1", port));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket)
                .processor(processor)
                .transportFactory(transports)
                .protocolFactory(new TBinaryProtocol.Factory()))
        .serve();
  }
}
