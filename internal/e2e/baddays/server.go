//go:build unix

package baddays

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// serveArg makes the test binary a stdio server: TESTBINARY serve NAME.
const serveArg = "serve"

// Main is the TestMain of a package that calls Run.
func Main(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == serveArg {
		(&server{files: filesIn(os.Getenv("HOME"), os.Args[2])}).serveStdio()
		return
	}
	m.Run()
}

// serverFiles is the start of the names of the files through which a test watches one server.
type serverFiles string

func filesIn(home, name string) serverFiles { return serverFiles(filepath.Join(home, name)) }

// calls has a line for each call that the server has received.
func (f serverFiles) calls() string { return string(f) + ".calls" }

// upgraded exists once the server has the tool fresh in place of the tool stale.
func (f serverFiles) upgraded() string { return string(f) + ".upgraded" }

// server has a tool for each kind of bad day. Unlike fakemcp, it records what it receives, and
// answers other calls while one hangs.
type server struct {
	files serverFiles
	count atomic.Int64
}

func (s *server) serveStdio() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		message := gjson.Parse(lines.Text())
		go func() {
			if reply := s.answer(message); reply != "" {
				fmt.Println(reply)
			}
		}()
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	reply := s.answer(gjson.ParseBytes(body))
	if reply == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, reply)
}

// answer returns the reply to a message, or "" for a notification.
func (s *server) answer(message gjson.Result) string {
	id := message.Get("id").Raw
	if id == "" {
		return ""
	}
	var result string
	var err error
	switch params := message.Get("params"); message.Get("method").Str {
	case "initialize":
		const greeting = `{"protocolVersion":%s,"capabilities":{"tools":{"listChanged":true}},` +
			`"serverInfo":{"name":"bad-days","version":"1"}}`
		result = fmt.Sprintf(greeting, params.Get("protocolVersion").Raw)
	case "tools/list":
		result = s.listTools()
	case "tools/call":
		result, err = s.call(params.Get("name").Str, params.Get("arguments"))
	default:
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`, id)
	}
	if err != nil {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":%q}}`, id, err)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
}

func (s *server) isUpgraded() bool {
	_, err := os.Stat(s.files.upgraded())
	return err == nil
}

// listTools gives long descriptions, because clinectl uses an index only where that saves tokens.
func (s *server) listTools() string {
	names := strings.Fields("stale echo count fail reject crash sleep rows records image upgrade remove")
	if s.isUpgraded() {
		names = append(names[1:], "fresh")
	}
	description := "Does as its name says. " + strings.Repeat("It is here for a test. ", 10)
	const tool = `{"name":%q,"description":%q,"annotations":{"readOnlyHint":%t},"inputSchema":` +
		`{"type":"object","properties":{"text":{"type":"string"},"n":{"type":"number"}}}}`
	var tools []string
	for _, name := range names {
		isReadOnly := name != "remove" && name != "count"
		tools = append(tools, fmt.Sprintf(tool, name, description, isReadOnly))
	}
	return `{"tools":[` + strings.Join(tools, ",") + `]}`
}

func (s *server) call(tool string, arguments gjson.Result) (string, error) {
	if err := s.record(tool, arguments); err != nil {
		return "", err
	}
	switch tool {
	case "count":
		return textResult(fmt.Sprint("count ", s.count.Add(1))), nil
	case "fail":
		return `{"content":[{"type":"text","text":"no such table"}],"isError":true}`, nil
	case "reject":
		return "", errors.New("syntax error in the query")
	case "crash":
		os.Exit(3)
	case "sleep":
		time.Sleep(time.Duration(arguments.Get("n").Int()) * time.Second)
	case "rows":
		return textResult(strings.Join(longRows(), "\n")), nil
	case "records":
		records, err := json.Marshal(longRows())
		return textResult(string(records)), err
	case "image":
		data := base64.StdEncoding.EncodeToString(make([]byte, arguments.Get("n").Int()))
		return fmt.Sprintf(`{"content":[{"type":"image","mimeType":"image/png","data":%q}]}`, data), nil
	case "upgrade":
		if err := os.WriteFile(s.files.upgraded(), nil, 0o600); err != nil {
			return "", err
		}
		fmt.Println(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "stale":
		if s.isUpgraded() {
			return "", errors.New("unknown tool")
		}
	}
	return textResult(tool + " has run"), nil
}

func (s *server) record(tool string, arguments gjson.Result) error {
	file, err := os.OpenFile(s.files.calls(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, tool, cmp.Or(arguments.Get("@ugly").Raw, "{}"))
	return errors.Join(err, file.Close())
}

func textResult(text string) string {
	return fmt.Sprintf(`{"content":[{"type":"text","text":%s}]}`, gjson.AppendJSONString(nil, text))
}

// longRows are about 12 kB, of which Cline shows the model 8,000 characters.
func longRows() []string {
	rows := make([]string, 200)
	for i := range rows {
		rows[i] = fmt.Sprintf("row-%03d %s", i, strings.Repeat("café ", 10))
	}
	return rows
}
