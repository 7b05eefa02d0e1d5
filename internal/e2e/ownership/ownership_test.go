//go:build unix

// Package ownership takes random steps in several repositories. After each, it holds what a task
// would get against a simple model of what the person asked for.
package ownership

import (
	_ "embed"
	"encoding/base64"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/cmd"
	"clinectl/internal/testutil"
	"clinectl/internal/testutil/script"
	"clinectl/internal/testutil/seeded"
)

//go:embed task.mjs
var taskScript string

var sequences = flag.Int("sequences", 6, "how many random sequences to try")

func TestMain(m *testing.M) { script.Main(m, cmd.Main) }

func TestEachProjectGetsWhatItsOwnerAskedFor(t *testing.T) {
	if testing.Short() {
		t.Skip("this test needs git and Node.js, and -short needs only Go")
	}
	testutil.Require(t, "git")
	testutil.Require(t, "node")
	const stepsInSequence = 30
	seeded.Few(t, *sequences, func(r *rapid.T) {
		m := newMachine(r, testutil.NewHome(t).Dir)
		steps := m.steps()
		for range stepsInSequence {
			steps[draw(m, "step", slices.Sorted(maps.Keys(steps)))]()
			m.checkTasks()
			m.checkNothingLeaks()
			for _, repository := range m.repositories {
				m.checkApprovals(repository)
				m.checkDoctor(repository)
			}
		}
	})
}

// newMachine starts with two repositories that commit the same entry, of which the first is synced.
func newMachine(t *rapid.T, home string) *machine {
	m := &machine{t: t, home: home}
	m.global = map[string]server{}
	m.write(filepath.Join(home, "task.mjs"), taskScript)
	team := &teamEntry{mark: m.fresh("mark")}
	shop := m.clone(filepath.Join(home, "shop"), team)
	m.repositories = []*repository{shop, m.clone(filepath.Join(home, "blog"), team)}
	shop.own.token = m.fresh(secretPrefix)
	m.run(shop.folders[0], shop.own.token, "secret", "set", "db.TOKEN")
	m.syncIn(shop, shop.folders[0])
	return m
}

// checkTasks compares the servers, their secrets and their tools in every folder.
func (m *machine) checkTasks() {
	words := []string{"node", "task.mjs"}
	for _, r := range m.repositories {
		words = append(words, r.folders...)
	}
	result := m.start(m.home, "", words...)
	tasks := gjson.Parse(result.stdout).Array()
	if result.code != 0 || len(tasks) == 0 {
		m.t.Fatalf("no task could start: %s", result.stderr)
	}
	for _, r := range m.repositories {
		for _, folder := range r.folders {
			m.checkTask(r, folder, tasks[0])
			tasks = tasks[1:]
		}
	}
}

var (
	markPattern   = regexp.MustCompile(`args=\["(\w+)"\]`)
	tokenPattern  = regexp.MustCompile(`(?m)^TOKEN=(.*)$`)
	secretPattern = regexp.MustCompile(secretPrefix + `\d+`)
)

func firstGroup(pattern *regexp.Regexp, text string) string {
	if groups := pattern.FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}

func (m *machine) checkTask(r *repository, folder string, task gjson.Result) {
	tools := map[string][]string{}
	inspected := map[string]string{}
	for _, tool := range task.Get("tools").Array() {
		server, name, _ := strings.Cut(tool.Get("name").Str, "__")
		tools[server] = append(tools[server], name)
		if name == "inspect" {
			inspected[server] = tool.Get("inspected").Str
		}
	}
	got := map[string]string{}
	for server, names := range tools {
		slices.Sort(names)
		token := firstGroup(tokenPattern, inspected[server])
		got[server] = describe(firstGroup(markPattern, inspected[server]), token, names)
		for _, secret := range secretPattern.FindAllString(inspected[server], -1) {
			if secret != token {
				m.t.Fatalf("in %s, %s is also given the secret %s", folder, server, secret)
			}
		}
	}
	if want := m.expected(r); !maps.Equal(got, want) {
		m.t.Fatalf("a task in %s gets\n%v\nand should get\n%v", folder, got, want)
	}
	if text, runs := inspected[teamServer]; runs && !strings.HasPrefix(text, "cwd="+folder+"\n") {
		m.t.Fatalf("the team's server of %s runs elsewhere: %.100s", folder, text)
	}
	if r.isDue() && r.accepted != nil && !strings.Contains(task.Get("rules").Raw, "sync") {
		m.t.Fatalf("a task in %s is not told that a sync is due", folder)
	}
}

func (m *machine) checkApprovals(r *repository) {
	listed := m.try(r.folders[0], "", "mcp", "list", "--json")
	var got []string
	for _, server := range gjson.Get(listed.stdout, "servers").Array() {
		name := server.Get("name").Str
		isIdleTeamServer := name == teamServer && !r.runsTeamServer()
		project := server.Get("project").Str
		isElsewhere := project != "" && project != r.folders[0]
		if server.Get(`autoApprove.#(=="echo")`).Exists() && !isIdleTeamServer && !isElsewhere {
			got = append(got, name)
		}
	}
	slices.Sort(got)
	if want := m.approved(r); !slices.Equal(got, want) {
		m.t.Fatalf("in %s the approved servers are %v, and should be %v", r.folders[0], got, want)
	}
}

// checkDoctor allows only what the model explains: a pull that has not been synced, or its missing secret.
func (m *machine) checkDoctor(r *repository) {
	report := m.try(r.folders[0], "", "doctor", "--json")
	findings := gjson.Get(report.stdout, "findings")
	if !findings.IsArray() {
		m.t.Fatalf("doctor fails in %s: %s", r.folders[0], report.stderr)
	}
	namesPull := false
	for _, finding := range findings.Array() {
		isOfPull := finding.Get("server").Str == teamServer && !r.isSynced()
		namesPull = namesPull || isOfPull
		if finding.Get("severity").Str != "note" && !isOfPull {
			m.t.Fatalf("doctor finds in %s: %s", r.folders[0], finding.Raw)
		}
	}
	if r.isDue() && !namesPull {
		m.t.Fatalf("doctor does not say in %s that a sync is due: %s", r.folders[0], findings.Raw)
	}
}

var base64Pattern = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}`)

// checkNothingLeaks searches every file but the secret store. The history holds whole files, in base64.
func (m *machine) checkNothingLeaks() {
	m.check(filepath.WalkDir(m.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "secrets.json" {
			return nil // a process that is ending may have taken a file away
		}
		data, _ := os.ReadFile(path)
		texts := [][]byte{data}
		for _, encoded := range base64Pattern.FindAll(data, -1) {
			decoded, _ := base64.StdEncoding.DecodeString(string(encoded))
			texts = append(texts, decoded)
		}
		if slices.ContainsFunc(texts, secretPattern.Match) {
			m.t.Fatalf("%s holds a secret", path)
		}
		return nil
	}))
}
