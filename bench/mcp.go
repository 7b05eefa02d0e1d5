//go:build tools && linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// The server and the client here are bare lines of JSON: an SDK's own cost would hide what is
// measured.

// serve is an MCP server whose tool echo returns its text. A call of "crash" ends it.
func serve(delay time.Duration) error {
	time.Sleep(delay)
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		request := gjson.Parse(requests.Text())
		if !request.Get("id").Exists() {
			continue
		}
		answer := `"error":{"code":-32601,"message":"Method not found"}`
		switch request.Get("method").Str {
		case "initialize":
			answer = `"result":{"protocolVersion":` + request.Get("params.protocolVersion").Raw +
				`,"capabilities":{"tools":{}},"serverInfo":{"name":"echo","version":"1"}}`
		case "tools/list":
			answer = `"result":{"tools":[{"name":"echo","description":"Return the text that it is ` +
				`given.","inputSchema":{"type":"object"}}]}`
		case "tools/call":
			if request.Get("params.name").Str == "crash" {
				return errors.New("asked to crash")
			}
			text := request.Get("params.arguments.text").Raw
			answer = `"result":{"content":[{"type":"text","text":` + text + `}]}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Get("id").Raw, answer)
	}
	return requests.Err()
}

type client struct {
	server   *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	lastID   int
}

// connect starts a server and initializes it.
func connect(server *exec.Cmd) (*client, error) {
	stdin, errIn := server.StdinPipe()
	stdout, errOut := server.StdoutPipe()
	if err := errors.Join(errIn, errOut, server.Start()); err != nil {
		return nil, err
	}
	c := &client{server: server, requests: stdin, replies: bufio.NewReader(stdout)}
	const hello = `{"protocolVersion":"2024-11-05","capabilities":{},` +
		`"clientInfo":{"name":"bench","version":"1"}}`
	_, err := c.request("initialize", hello)
	if err == nil {
		_, err = fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *client) Close() error { return errors.Join(c.requests.Close(), c.server.Wait()) }

func (c *client) send(method, params string) error {
	c.lastID++
	const request = `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}` + "\n"
	_, err := fmt.Fprintf(c.requests, request, c.lastID, method, params)
	return err
}

func (c *client) request(method, params string) (string, error) {
	if err := c.send(method, params); err != nil {
		return "", err
	}
	return c.replies.ReadString('\n')
}

// echo makes count calls at once, and demands that each gets its own answer.
func (c *client) echo(count int) error {
	waiting := make(map[string]bool, count)
	for range count {
		id := strconv.Itoa(c.lastID + 1)
		waiting[id] = true
		if err := c.send("tools/call", `{"name":"echo","arguments":{"text":"`+id+`"}}`); err != nil {
			return err
		}
	}
	for range count {
		reply, err := c.replies.ReadString('\n')
		if err != nil {
			return err
		}
		id := gjson.Get(reply, "id").Raw
		if !waiting[id] || gjson.Get(reply, "result.content.0.text").Str != id {
			return fmt.Errorf("a wrong answer: %s", reply)
		}
		delete(waiting, id)
	}
	return nil
}

// crash ends the server behind a proxy, which must fail that call.
func (c *client) crash() error {
	reply, err := c.request("tools/call", `{"name":"crash"}`)
	if err == nil && !gjson.Get(reply, "error").Exists() {
		return fmt.Errorf("the server did not crash: %s", reply)
	}
	return err
}

// handshake is the least that shows a server to work.
func handshake(server *exec.Cmd) error {
	c, err := connect(server)
	if err != nil {
		return err
	}
	reply, err := c.request("tools/list", "{}")
	if err == nil && !gjson.Get(reply, "result.tools.0").Exists() {
		err = fmt.Errorf("no tools: %s", reply)
	}
	// As verify does. Waiting for it to end by itself would raise the floor.
	err = errors.Join(err, server.Process.Signal(syscall.SIGTERM))
	_ = c.Close()
	return err
}
