// Copies a folder durably and does nothing else, to show the machine's limit: every core copies,
// the kernel moves the bytes, and writing to the disk begins at once.
package main

import (
	"flag"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
)

const (
	partBytes    = 4 << 20
	startWriting = 2 // SYNC_FILE_RANGE_WRITE
)

var rename = flag.Bool("rename", false, "give a file its name only once it is durable")

func main() {
	flag.Parse()
	source, target := flag.Arg(0), flag.Arg(1)
	names := createFolders(source, target)
	if !*rename {
		onEveryCore(names, func(_, name string) { copyFile(source+name, target+name) })
		syscall.Sync()
		return
	}
	// Creating a file locks its folder, so each worker has its own.
	staging := target + "/.staging/"
	for worker := range runtime.NumCPU() {
		check(os.MkdirAll(staging+strconv.Itoa(worker), 0o777))
	}
	staged := func(worker, name string) string { return staging + worker + "/" + filepath.Base(name) }
	onEveryCore(names, func(worker, name string) { copyFile(source+name, staged(worker, name)) })
	syscall.Sync()
	onEveryCore(names, func(worker, name string) {
		check(syscall.Rename(staged(worker, name), target+name))
	})
	check(os.RemoveAll(staging))
	syscall.Sync()
}

// Gives the files' paths below the source.
func createFolders(source, target string) (names []string) {
	check(filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		check(err)
		if entry.IsDir() {
			return os.Mkdir(target+path[len(source):], 0o777)
		}
		names = append(names, path[len(source):])
		return nil
	}))
	return names
}

func onEveryCore(names []string, work func(worker, name string)) {
	var workers sync.WaitGroup
	for worker := range runtime.NumCPU() {
		workers.Go(func() {
			for index := worker; index < len(names); index += runtime.NumCPU() {
				work(strconv.Itoa(worker), names[index])
			}
		})
	}
	workers.Wait()
}

func copyFile(from, to string) {
	source, target := open(from, os.O_RDONLY), open(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	for offset := int64(0); ; offset += partBytes {
		if _, err := io.CopyN(target, source, partBytes); err == io.EOF {
			break
		} else {
			check(err)
		}
		check(syscall.SyncFileRange(int(target.Fd()), offset, partBytes, startWriting))
	}
	check(source.Close())
	check(target.Close())
}

// os.Open would spend several more calls on trying to poll the file.
func open(path string, mode int) *os.File {
	descriptor, err := syscall.Open(path, mode, 0o666)
	check(err)
	return os.NewFile(uintptr(descriptor), path)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
