package usage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/tokens"
	"clinectl/platform"
)

// Rule is a rule that is sent with every request.
type Rule struct {
	Path   string `json:"path"` // from the project's root, or absolute for the person's own
	Tokens int    `json:"tokens"`

	item instructions.Item
}

func (m *measurement) addRules() {
	sent := instructions.SentFrom(m.places, m.env.Dir)
	missed := instructions.MissedFrom(m.places, m.root, m.env.Dir)
	if scope.IsPluginOn(m.env) {
		sent = append(sent, missed...)
		m.addServedIndex()
	} else if len(missed) > 0 {
		m.Findings = append(m.Findings, instructions.MissedFinding(missed, true))
	}
	for _, item := range sent {
		cost := tokens.EstimateProse(host.RuleAsSent(item.Name, item.Text))
		if item.IsSkillIndex() {
			m.Indexes = append(m.Indexes, Named{Name: item.Path, Tokens: cost})
		} else {
			m.Rules = append(m.Rules, Rule{Path: m.fromRoot(item), Tokens: cost, item: item})
		}
	}
	slices.SortStableFunc(m.Rules, func(a, b Rule) int { return b.Tokens - a.Tokens })
}

// addServedIndex counts the project's skill index where only clinectl's plugin brings it.
func (m *measurement) addServedIndex() {
	index := skillindex.At(m.root)
	text := index.Read()
	_, servesIndexes := scope.HasPlugin(m.env)
	if servesIndexes && text != nil && !platform.SameFile(m.root, m.env.Dir) {
		m.Indexes = append(m.Indexes, Named{Name: index.Path, Tokens: tokens.EstimateProse(string(text))})
	}
}

func (m *measurement) fromRoot(item instructions.Item) string {
	relative, err := filepath.Rel(m.root, item.Path)
	if err != nil || !item.InProject {
		return item.Path
	}
	return filepath.ToSlash(relative)
}

var notInToolName = lazy.Pattern(`[^a-z0-9]+`)

// addSubagents counts the tool that the CLI makes of each subagent.
func (m *measurement) addSubagents() {
	const form = `{"type":"function","function":{"name":"%s","description":%s,"parameters":` +
		`{"type":"object","properties":{"prompt":{"type":"string","minLength":1,"description":` +
		`"Task for the subagent to perform"}},"required":["prompt"],"additionalProperties":false}}}`
	found := instructions.Scan(m.places.Folders(diag.KindSubagent, m.root), nil)
	for _, item := range instructions.Active(found, host.CLI) {
		plain := notInToolName().ReplaceAllString(strings.ToLower(item.Name), "_")
		tool := "subagent_" + strings.Trim(plain, "_")
		description := config.Raw(`Use the "` + item.Name + `" subagent: ` + item.Description)
		if !m.isOff(tool) {
			cost := tokens.Estimate(fmt.Sprintf(form, tool, description))
			m.Subagents = append(m.Subagents, Named{Name: item.Name, Tokens: cost})
		}
	}
}

// addCodePlugins names the plugins whose tools and rules are known only once they have run.
func (m *measurement) addCodePlugins() {
	leftOut := append(slices.Clone(m.off.DisabledPlugins), scope.PluginPath(m.env))
	for _, folder := range m.places.CodePluginFolders(m.root) {
		for _, module := range plugins.Modules(folder.Path) {
			isModule := func(path string) bool { return platform.SameFile(path, module) }
			if !slices.ContainsFunc(leftOut, isModule) {
				m.NotCounted = append(m.NotCounted, "what the plugin "+m.env.Short(module)+" adds")
			}
		}
	}
}
