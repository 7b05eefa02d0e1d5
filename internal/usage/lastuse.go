package usage

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/lazy"
	"clinectl/platform"
)

// recordBytes is how much of Cline's newest records is read to learn which servers are used.
const recordBytes = 16 << 20

// records is what Cline's records say beyond each server's last use here.
type records struct {
	oldest       time.Time // how far back they go
	oldestHere   time.Time // the same, for this project
	lastAnywhere map[string]time.Time
}

// refusal matches the errors by which Cline, or clinectl in its place, keeps a call from a server.
var refusal = lazy.Pattern(`^Unknown tool: |was denied by user|^User denied|was not approved` +
	`|is disabled by policy|was blocked by a runtime hook|cancelled because the user` +
	`|switched off in this project|the call was not sent|the call goes to n`)

func (m *measurement) addLastUse(ctx context.Context) records {
	var names []string
	for _, server := range m.Servers {
		names = append(names, server.Name)
	}
	known := namesOf(m.env, names)
	found := records{lastAnywhere: map[string]time.Time{}}
	lastHere := map[string]time.Time{}
	isHere := m.projectMatcher()
	tasks.Calls(ctx, m.env, tasks.Query{Budget: recordBytes, Keep: func(call tasks.Call) bool {
		found.oldest = earlier(found.oldest, call.Time)
		if call.Failed && refusal().MatchString(call.Error) {
			return false
		}
		name, _ := known.split(call.Tool)
		noteUse(found.lastAnywhere, name, call.Time)
		if isHere(call.Project) {
			found.oldestHere = earlier(found.oldestHere, call.Time)
			noteUse(lastHere, name, call.Time)
		}
		return false
	}})
	for i, server := range m.Servers {
		m.Servers[i].LastUsed = lastHere[server.Name]
	}
	return found
}

func earlier(known, next time.Time) time.Time {
	if known.IsZero() || next.Before(known) {
		return next
	}
	return known
}

func noteUse(last map[string]time.Time, server string, at time.Time) {
	if at.After(last[server]) {
		last[strings.Clone(server)] = at // or the key would keep the whole record in memory
	}
}

// projectMatcher returns a test for the folders that belong to this project. It asks the disk once
// for each.
func (m *measurement) projectMatcher() func(folder string) bool {
	answers := map[string]bool{}
	return func(folder string) bool {
		answer, asked := answers[folder]
		if !asked && filepath.IsAbs(folder) {
			there := m.env
			there.Dir = filepath.Clean(folder)
			root, _ := there.ProjectRoot()
			answer = platform.SameFile(folder, m.root) || platform.SameFile(root, m.root)
			answers[strings.Clone(folder)] = answer
		}
		return answer
	}
}
