// An HTTP/1.1 proxy that delays each round trip and logs each request. The kernel splices the
// bodies, so it needs little of the CPU that it shares with what is measured.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"strconv"
	"strings"
	"time"
)

var (
	listen   = flag.String("listen", "", "address to listen on")
	upstream = flag.String("upstream", "", "address of the server")
	delay    = flag.Duration("delay", 0, "added to each round trip")
)

func main() {
	flag.Parse()
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	for {
		client, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go relay(client)
	}
}

func relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", *upstream)
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()
	go func() {
		io.Copy(client, server)
		client.Close()
	}()
	time.Sleep(*delay) // TCP's handshake.
	from := sender{client, bufio.NewReaderSize(client, 32<<10)}
	for from.passRequest(server) == nil {
	}
}

type sender struct {
	connection net.Conn
	buffer     *bufio.Reader
}

func (from sender) passRequest(server net.Conn) error {
	head, err := from.linesUntilBlank()
	if err != nil {
		return err
	}
	requestLine, _, _ := strings.Cut(head, " HTTP/")
	fmt.Printf("%.3f %s\n", float64(time.Now().UnixMilli())/1000, requestLine)
	time.Sleep(*delay)
	if _, err := io.WriteString(server, head); err != nil {
		return err
	}
	head = strings.ToLower(head)
	if header(head, "expect") == "100-continue" {
		time.Sleep(*delay)
	}
	if header(head, "transfer-encoding") == "chunked" {
		return from.passChunks(server)
	}
	length, _ := strconv.ParseInt(header(head, "content-length"), 10, 64)
	return from.passBytes(server, length)
}

func (from sender) passChunks(server net.Conn) error {
	for {
		line, err := from.buffer.ReadString('\n')
		if err != nil {
			return err
		}
		var length int64
		if _, err := fmt.Sscanf(line, "%x", &length); err != nil {
			return err
		}
		if length == 0 {
			trailer, err := from.linesUntilBlank()
			if err == nil {
				_, err = io.WriteString(server, line+trailer)
			}
			return err
		}
		if _, err := io.WriteString(server, line); err != nil {
			return err
		}
		if err := from.passBytes(server, length+int64(len("\r\n"))); err != nil {
			return err
		}
	}
}

func (from sender) passBytes(server net.Conn, length int64) error {
	buffered, _ := from.buffer.Peek(int(min(length, int64(from.buffer.Buffered()))))
	if len(buffered) > 0 {
		if _, err := server.Write(buffered); err != nil {
			return err
		}
		from.buffer.Discard(len(buffered))
	}
	_, err := io.CopyN(server, from.connection, length-int64(len(buffered)))
	return err
}

func (from sender) linesUntilBlank() (string, error) {
	var lines strings.Builder
	for {
		line, err := from.buffer.ReadString('\n')
		lines.WriteString(line)
		if err != nil || line == "\r\n" {
			return lines.String(), err
		}
	}
}

func header(head, name string) string {
	_, rest, _ := strings.Cut(head, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return strings.TrimSpace(value)
}
