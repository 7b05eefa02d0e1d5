package proxy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil/seeded"
)

// longJSON returns about 100 kB on one line.
func longJSON() string {
	rows := make([]string, 3000)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"text":"a, \"b\", é"}`, i)
	}
	return list(rows)
}

// resultFor returns what a client of this name gets of a tool's result.
func resultFor(t *testing.T, name string, options wrap.Options, result string) (*client, gjson.Result) {
	cline, conn := connect(t, testEnv(t), options)
	server := newPeer(t, conn, conn)
	cline.ask(0, methodInitialize, `{"protocolVersion":"2025-11-25","clientInfo":{"name":`+quote(name)+"}}")
	server.reply(server.hear(), `{"protocolVersion":"2025-11-25","capabilities":{}}`)
	cline.hear()
	cline.callTool(1, "big")
	server.reply(server.hear(), result)
	return cline, cline.hear().Get("result")
}

func textResult(text string) string { return `{"content":[` + textItem(text) + "]}" }

var placeNote = regexp.MustCompile(`The whole is in (.*); read lines 1-(\d+), (\d+) at a time`)

// readByNote follows a note as the model would, and fails where the extension would cut a read.
func readByNote(t *testing.T, note string) (path, text string) {
	t.Helper()
	place := placeNote.FindStringSubmatch(note)
	if place == nil {
		t.Fatalf("the note is %.300q", note)
	}
	data, err := os.ReadFile(place[1])
	must(t, err)
	lines := strings.SplitAfter(string(data), "\n")
	last, _ := strconv.Atoi(place[2])
	step, _ := strconv.Atoi(place[3])
	for first := 0; first < last; first += step {
		part := strings.Join(lines[first:min(first+step, len(lines))], "")
		numbered := host.Length(part) + step*len(place[2]+" | ")
		if numbered > host.ResultLimit(host.Extension) || hasLongLine(part) {
			t.Errorf("the lines from %d would be cut", first+1)
		}
		text += part
	}
	return place[1], text
}

func TestTheExtensionCanReadAllOfALongResult(t *testing.T) {
	t.Parallel()
	whole := longJSON()
	twice := `{"content":[` + textItem(whole) + `],"structuredContent":{"content":` + quote(whole) + "}}"
	cline, got := resultFor(t, host.EditorClientName, wrap.Options{}, twice)
	path, text := readByNote(t, got.Get("content.0.text").Str)
	if strings.ReplaceAll(text, "\n", "") != whole || got.Get("content.1.text").Str != whole {
		t.Error("the file or the result is not the server's text")
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
	must(t, cline.out.Close())
	must(t, cline.wait())
	if _, err := os.Stat(path); err == nil {
		t.Error("the file outlives the proxy")
	}
}

func TestMaxResultKeepsTheRestMaskedAndTheProxysNotesInSight(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("aB3x", 9)
	whole := strings.Repeat("A line.\n", 3000) + token + "\nThe end."
	result := `{"content":[` + textItem(whole) + "," + textItem(ownPrefix+"restarted") + "]}"
	_, got := resultFor(t, "any client", wrap.Options{MaxResult: 2000}, result)
	_, text := readByNote(t, got.Get("content.2.text").Str)
	if strings.Count(text, "A line.") != 3000 || !strings.Contains(text, "The end.") || strings.Contains(text, token) {
		t.Errorf("the file ends with %q", text[len(text)-100:])
	}
	if len(got.Raw) > 2000 || got.Get("content.1.text").Str != ownPrefix+"restarted" {
		t.Errorf("got %s", got.Raw)
	}
}

func TestTheCLIGetsLinesThatItsCacheCanShow(t *testing.T) {
	t.Parallel()
	_, got := resultFor(t, host.CLIClientName, wrap.Options{}, textResult(longJSON()))
	text := got.Get("content.0.text").Str
	if got.Get("content.#").Int() != 1 || hasLongLine(text) || !config.SameJSON(gjson.Parse(text), gjson.Parse(longJSON())) {
		t.Errorf("got %.300s", got.Raw)
	}
}

func TestAResultThatNeedsNoHelpKeepsItsBytes(t *testing.T) {
	t.Parallel()
	image := `{"content":[{"type":"image","data":"` + strings.Repeat("A", 20_000) + `"},` + textItem("Done") + "]}"
	for _, test := range []struct{ client, result string }{
		{"another client", textResult(longJSON())},
		{host.CLIClientName, textResult(strings.Repeat("A line.\n", 3000))},
		{host.CLIClientName, image},
		{host.EditorClientName, image},
		{host.EditorClientName, `{"content":[{"type":"text","text":"` + strings.Repeat(`\u00e9`, 5000) + `"}]}`},
	} {
		if _, got := resultFor(t, test.client, wrap.Options{}, test.result); got.Raw != test.result {
			t.Errorf("%s got %.200s", test.client, got.Raw)
		}
	}
}

func TestFoldingLosesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		piece := rapid.StringOfN(rapid.RuneFrom([]rune("ab ,\"\\é😀")), 1, 9, -1).Draw(t, "piece")
		text := strings.Repeat(piece, rapid.IntRange(1, 2000).Draw(t, "count"))
		asJSON := rapid.Bool().Draw(t, "asJSON")
		if asJSON {
			text = "[" + strings.Repeat(quote(text)+",", 9) + "1]"
		}
		folded, isMarked := foldLines(text)
		restored := strings.ReplaceAll(folded, foldMark+"\n", "")
		if hasLongLine(folded) || !utf8.ValidString(folded) || isMarked != (restored != folded) {
			t.Fatalf("folded to %q", folded)
		}
		if strings.ReplaceAll(restored, "\n", "") != text || asJSON && !isJSON(restored) {
			t.Fatalf("restored to %q", restored)
		}
	})
}

func TestTheFolderOfResultsIsBounded(t *testing.T) {
	files := newResultFiles(t.TempDir())
	for i := range maxResultFiles + 5 {
		writeUnder(t, files.dir, strconv.Itoa(i), "left by a killed proxy")
	}
	path, err := files.save("new")
	must(t, err)
	if count := len(files.newestFirst()); count > maxResultFiles+1 {
		t.Errorf("%d files are left", count)
	}

	longAgo := time.Now().Add(-2 * maxResultAge)
	must(t, os.Chtimes(path, longAgo, longAgo))
	huge := filepath.Join(files.dir, "huge")
	writeUnder(t, files.dir, "huge", "")
	must(t, os.Truncate(huge, maxResultBytes+1))
	files.prune("")
	for _, gone := range []string{path, huge} {
		if _, err := os.Stat(gone); err == nil {
			t.Errorf("%s is left", gone)
		}
	}
}
