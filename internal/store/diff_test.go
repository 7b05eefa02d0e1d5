package store

import (
	"strings"
	"testing"
)

func TestADiffHidesCredentialsButNeverCode(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	for line, want := range map[string]string{
		`SECRET="$(rm -rf build)"`:                  "",
		`curl -H "Authorization: $(id)"`:            "",
		"TOKEN=`id`":                                "",
		`PASSWORD='rm -rf build'; $PASSWORD`:        "",
		`TOKEN=a|sh`:                                "",
		`SECRET="$(login ` + token + `)"`:           `SECRET="$(login ********)"`,
		`PASSWORD=hunter2hunter2 ./run "$(whoami)"`: `PASSWORD=******** ./run "$(whoami)"`,
	} {
		if want == "" {
			want = line
		}
		added := step{Kind: kindTree, Path: "skill", After: Tree{"run.sh": {Data: []byte(line + "\n")}}}
		if diff := added.diff(false); !strings.Contains(diff, "\n+"+want+"\n") {
			t.Errorf("want %s in:\n%s", want, diff)
		}
	}
}

func TestADiffShowsALockFilesCommit(t *testing.T) {
	lock := `{"commit": "3f6c1d0a9be24c7785d1e0b4a6f29c83d57e10ab"}`
	if diff := (Store{}).Diff("skills.lock.json", nil, []byte(lock)); !strings.Contains(diff, lock) {
		t.Error(diff)
	}
}
