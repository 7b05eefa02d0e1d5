//go:build unix

package lint

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/addons"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/testutil"
	"clinectl/platform"
)

var worldCount = flag.Int("worlds", 80, "how many generated home folders to compare with Cline's loaders")

// askLoaders runs the loaders of the @cline/core in the folder that it is given, on each world.
const askLoaders = `
import { readFileSync } from "node:fs"
const [modules, input] = process.argv.slice(2)
const core = await import(modules + "/node_modules/@cline/core/dist/index.js")
const storage = await import(modules + "/node_modules/@cline/shared/dist/storage/index.js")
process.emitWarning = () => {}
const answers = []
for (const { Home, Project } of JSON.parse(readFileSync(input, "utf8"))) {
	storage.setHomeDir(Home)
	const here = { workspacePath: Project }
	const service = core.createUserInstructionConfigService({ skills: { directories: [] }, rules: here, workflows: here })
	await service.refreshType("rule")
	await service.refreshType("workflow")
	const records = [...service.listRecords("rule"), ...service.listRecords("workflow")]
	service.stop()
	const Paths = records.filter(({ item }) => !item.disabled).map(({ filePath }) => filePath)
	const Servers = []
	if (core.loadAgentPluginPackages) {
		Paths.push(...core.listHookConfigFiles(Project).filter((hook) => hook.hookEventName).map((hook) => hook.path))
		Paths.push(...core.loadConfiguredAgentConfigs({ workspaceRoot: Project }).configs.map((agent) => agent.path))
		const loaded = await core.loadAgentPluginPackages()
		Paths.push(...loaded.plugins.map((plugin) => plugin.manifestPath), ...loaded.skills.map((skill) => skill.filePath))
		Servers.push(...loaded.mcpServers.map(({ registration: { name, transport: t } }) =>
			[name, t.url ?? t.command, ...(t.args ?? []), t.cwd, t.env?.PLUGIN_DATA].filter(Boolean).join(" ")))
	}
	answers.push({ Paths, Servers })
}
console.log(JSON.stringify(answers))
`

type loadersAnswer struct{ Paths, Servers []string }

func askCore(t *testing.T, modules string, worlds []world) []loadersAnswer {
	t.Helper()
	input := filepath.Join(t.TempDir(), "worlds.json")
	encoded, err := json.Marshal(worlds)
	if err == nil {
		err = os.WriteFile(input, encoded, 0o600)
	}
	var answers []loadersAnswer
	if err == nil {
		err = json.Unmarshal(testutil.Node(t, askLoaders, modules, input), &answers)
	}
	if err != nil || len(answers) != len(worlds) {
		t.Fatalf("%d answers for %d worlds: %v", len(answers), len(worlds), err)
	}
	return answers
}

func (w world) linter() Linter {
	return Linter{Env: platform.Env{OS: "linux", Dir: w.Project, Vars: []string{"HOME=" + w.Home}}}
}

// compare holds a host's verdicts on some kinds of file against the paths that it really loaded.
func compare(t *testing.T, report diag.Report, h host.Host, loaded []string, kinds ...diag.Kind) {
	t.Helper()
	verdicts := map[string]diag.Verdict{}
	for _, file := range report.Files {
		if !slices.Contains(kinds, file.Kind) || filepath.Base(file.Path) == "mcp.json" {
			continue
		}
		verdict := file.Loads[string(h)]
		verdicts[file.Path] = verdict
		if verdict != diag.Unknown && verdict != diag.VerdictOf(slices.Contains(loaded, file.Path)) {
			t.Errorf("%s on %s: lint says that it loads: %t\n%q", file.Path, h, verdict == diag.Yes, testutil.ReadFile(t, file.Path))
		}
		isExplained := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Path == file.Path })
		needsReason := file.Kind == diag.KindRule || file.Kind == diag.KindSubagent
		mayBeCopy := filepath.Base(file.Path) == "CLAUDE.md" // of AGENTS.md, which is not worth a note
		if verdict != diag.Yes && needsReason && !mayBeCopy && !isExplained {
			t.Errorf("%s does not load on %s, and no finding says why", file.Path, h)
		}
	}
	for _, path := range loaded {
		if _, judged := verdicts[path]; !judged {
			t.Errorf("%s loads on %s, and lint has no verdict", path, h)
		}
	}
}

func pluginServers(env platform.Env) []string {
	var described []string
	for _, plugin := range plugins.Load(addons.NewPlaces(env)) {
		for _, s := range plugin.Servers {
			words := slices.Concat([]string{s.Name, s.URL, s.Command}, s.Args, []string{s.Cwd, s.Env["PLUGIN_DATA"]})
			described = append(described, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	return described
}

func TestGeneratedAddonsLoadAsInClinesLibrary(t *testing.T) {
	t.Parallel()
	cliModules := testutil.NPM(t)
	extensionModules := testutil.NPM(t, "@cline/core@"+host.ExtensionCoreVersion)
	worlds := make([]world, *worldCount)
	for i := range worlds {
		worlds[i] = generateWorld(t, uint64(i))
	}
	onCLI := askCore(t, cliModules, worlds)
	onExtension := askCore(t, extensionModules, worlds)
	servers := 0
	for i, w := range worlds {
		report := run(t, w.linter(), w.Home)
		compare(t, report, host.CLI, onCLI[i].Paths,
			diag.KindRule, diag.KindWorkflow, diag.KindHook, diag.KindSubagent, diag.KindPlugin, diag.KindSkill)
		compare(t, report, host.Extension, onExtension[i].Paths, diag.KindRule, diag.KindWorkflow)
		if got := pluginServers(w.linter().Env); !slices.Equal(got, onCLI[i].Servers) {
			t.Errorf("the servers of the plugins in %s:\n got %q\nwant %q", w.Home, got, onCLI[i].Servers)
		}
		servers += len(onCLI[i].Servers)
	}
	if servers == 0 {
		t.Error("no generated plugin has a server that loads")
	}
}

func TestGeneratedRulesLoadAsInTheRealCline(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		w := generateWorld(t, 1000+seed)
		var loaded []string
		for _, path := range gjson.GetBytes(testutil.Cline(t, w.Home, w.Project, "config", "rules", "--json"), "#.path").Array() {
			loaded = append(loaded, path.Str)
		}
		compare(t, run(t, w.linter(), w.Home), host.CLI, loaded, diag.KindRule)
	}
}

func TestWorkflowsStartAsLintSays(t *testing.T) {
	t.Parallel()
	home := testutil.NewHome(t)
	agent := testutil.NewAgent(t, home.Dir)
	home.Write("project/.clinerules/workflows/Plan a release.md", "Text of the workflow.")
	home.Write("project/.clinerules/workflows/ship.md", "Text of the workflow.")
	home.Write("project/.cline/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships\n---\nShip.")
	for prompt, starts := range map[string]bool{"/plan-a-release now": true, "/ship now": false} {
		task := testutil.Task{Dir: filepath.Join(home.Dir, "project"), Prompt: prompt}
		request := agent.MustRun(t, task).Requests[0]
		if got := strings.Contains(string(request.Body), "Text of the workflow."); got != starts {
			t.Errorf("%s starts the workflow: %v, want %v", prompt, got, starts)
		}
	}
}

func TestFixesOfAddonsLoseNoHostAndNoText(t *testing.T) {
	t.Parallel()
	gained := 0
	for seed := range uint64(30) {
		w := generateWorld(t, seed)
		linter := w.linter()
		for _, file := range run(t, linter, w.Project).Files {
			before := Input{Path: file.Path, Kind: file.Kind, Data: testutil.ReadFile(t, file.Path)}
			after := before
			after.Data = linter.Fixed(before, func(diag.Finding) bool { return true })
			if strings.Contains(string(before.Data), "Do it well.") != strings.Contains(string(after.Data), "Do it well.") {
				t.Errorf("%q became %q", before.Data, after.Data)
			}
			if string(before.Data) == string(after.Data) {
				continue
			}
			report := linter.Check(after)
			isOff := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Rule == "instructions-disabled" })
			loadedBefore := linter.Check(before).Files[0].Loads["cli"] == diag.Yes
			switch loads := report.Files[0].Loads["cli"] == diag.Yes; {
			case loads && !loadedBefore:
				gained++
			case !loads && loadedBefore && !isOff:
				t.Errorf("%q became %q, which does not load", before.Data, after.Data)
			}
		}
	}
	if gained == 0 {
		t.Error("no fix made a file load")
	}
}
