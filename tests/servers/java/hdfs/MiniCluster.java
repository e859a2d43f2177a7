import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NNConf;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.NSConf;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Usage: MiniCluster NAME_SERVICE RPC_PORT:HTTP_PORT... One data node, and a name node for each
 * pair of ports. Each line of input is the index of the name node to make active; the file
 * "active" holds that index once it is so.
 */
public class MiniCluster {
  public static void main(String[] arguments) throws Exception {
    Configuration conf = new HdfsConfiguration();
    UserGroupInformation.setConfiguration(conf);
    int nameNodes = arguments.length - 1;
    NSConf service = new NSConf(nameNodes > 1 ? arguments[0] : null);
    for (int i = 1; i <= nameNodes; i++) {
      String[] ports = arguments[i].split(":");
      service.addNN(
          new NNConf(nameNodes > 1 ? "nn" + i : null)
              .setIpcPort(Integer.parseInt(ports[0]))
              .setHttpPort(Integer.parseInt(ports[1])));
    }
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File("data").getAbsoluteFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .numDataNodes(1)
            .storagesPerDatanode(1)
            .build();
    if (nameNodes > 1) {
      cluster.transitionToActive(0);
    }
    cluster.waitActive();
    cluster.getFileSystem(0).setPermission(new Path("/"), new FsPermission((short) 0777));
    report(0);

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      int active = Integer.parseInt(line);
      cluster.transitionToStandby(1 - active);
      cluster.transitionToActive(active);
      report(active);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void report(int active) throws Exception {
    Files.writeString(new File("active").toPath(), Integer.toString(active));
  }
}
