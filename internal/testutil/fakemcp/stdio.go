package fakemcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

func (s *server) serveStdio() error {
	if s.stubborn {
		signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
		defer time.Sleep(time.Minute)
	}
	if err := errors.Join(record(s.record, os.Getpid()), s.startChild(), s.checkNeeds()); err != nil {
		return err
	}
	s.makeNoise()
	if s.exit >= 0 {
		return nil
	}
	for input := bufio.NewReader(os.Stdin); ; {
		message, err := s.read(input)
		if err != nil {
			return nil //nolint:nilerr // The end of stdin is the normal end.
		}
		if reply := s.answer(context.Background(), gjson.Parse(message)); reply != "" {
			s.write(reply)
		}
	}
}

func record(path string, pid int) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, pid)
	return errors.Join(err, file.Close())
}

func (s *server) startChild() error {
	if s.child == "" {
		return nil
	}
	child := exec.Command(os.Args[0], "-stubborn")
	child.Stdout = os.Stdout
	child.Stderr = os.Stderr
	if err := child.Start(); err != nil {
		return err
	}
	return record(s.child, child.Process.Pid)
}

func (s *server) checkNeeds() error {
	var err error
	name, value, exact := strings.Cut(s.needEnv, "=")
	isWrong := os.Getenv(name) == "" || exact && os.Getenv(name) != value
	if name != "" && isWrong {
		err = fmt.Errorf("%s is unset or wrong", name)
	} else if s.needFile != "" {
		_, err = os.Stat(s.needFile)
	}
	if err != nil && s.quiet {
		return errors.New("cannot start")
	}
	return err
}

func (s *server) makeNoise() {
	if s.noise != "" {
		fmt.Println(s.noise)
	}
	fmt.Print(s.banner)
	if s.stderr != "" {
		fmt.Fprintln(os.Stderr, os.ExpandEnv(s.stderr))
	}
	switch s.flood {
	case "lines":
		flood(os.Stdout, "more and more\n")
	case "bytes":
		flood(os.Stdout, "more and more")
	case "stderr":
		go flood(os.Stderr, "more and more\n")
	}
}

func flood(w io.Writer, text string) {
	for chunk := []byte(strings.Repeat(text, 4096)); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func (s *server) read(input *bufio.Reader) (string, error) {
	for {
		line, err := input.ReadString('\n')
		if !s.framed || err != nil {
			return line, err
		}
		if length, isHeader := strings.CutPrefix(line, "Content-Length:"); isHeader {
			size, _ := strconv.ParseInt(strings.TrimSpace(length), 10, 64)
			body, err := io.ReadAll(io.LimitReader(input, size+int64(len("\r\n"))))
			return string(body), err
		}
	}
}

func (s *server) write(reply string) {
	if s.ping {
		fmt.Println(`{"jsonrpc":"2.0","id":"ping","method":"ping"}`)
	}
	if s.framed {
		fmt.Printf("Content-Length: %d\r\n\r\n%s", len(reply), reply)
		return
	}
	fmt.Println(reply)
}
