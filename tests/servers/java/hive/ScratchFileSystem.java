import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Stands in for every remote store. A metastore only makes and checks the folders of its tables,
 * so with these kept in a scratch folder it accepts any location and needs no store's credentials.
 */
public class ScratchFileSystem extends RawLocalFileSystem {
  private URI uri;

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    uri = name.resolve("/");
    super.initialize(name, conf);
    mkdirs(new Path("/"));
  }

  @Override
  public URI getUri() {
    // The superclass asks from its constructor.
    return uri == null ? super.getUri() : uri;
  }

  @Override
  public File pathToFile(Path path) {
    return new File("remote/" + uri.getAuthority(), path.toUri().getPath()).getAbsoluteFile();
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) {
      throw new FileNotFoundException(path.toString());
    }
    return new FileStatus(file.length(), file.isDirectory(), 1, 0, file.lastModified(), path);
  }

  @Override
  public boolean mkdirs(Path path) {
    return pathToFile(path).mkdirs() || pathToFile(path).isDirectory();
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) {
    return mkdirs(path);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
