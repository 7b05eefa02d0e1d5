//go:build unix

package realcline

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/testutil"
)

func TestTheModelReadsTheMiddleOfOneLongLineOfJSON(t *testing.T) {
	t.Parallel()
	home := testutil.NewHome(t)
	agent := testutil.NewAgent(t, home.Dir)
	for _, name := range []string{"plain", "wrapped", "limited"} {
		home.Run("mcp", "add", name, "--", "fakemcp", "-tools", "echo,"+name)
	}
	home.Run("mcp", "wrap", "wrapped")
	home.Run("mcp", "wrap", "limited", "--max-result", "2kB")
	rows := strings.Repeat(`{"id":1,"text":"some words"},`, 600)
	input := `{"text":` + config.Raw("["+rows+`"THE MIDDLE",`+rows+"1]") + "}"
	place := regexp.MustCompile(`cline://cache/\S+\.txt|/\S+/results/\S+\.txt`)

	wholeIsRead := map[string]bool{}
	agent.MustRun(t, testutil.Task{Dir: home.Dir, Play: func(model *testutil.Model) {
		for _, name := range []string{"plain", "wrapped", "limited"} {
			result := model.Call(name+"__echo", input)
			path := place.FindString(result)
			if path == "" || strings.Contains(result, "THE MIDDLE") {
				t.Errorf("%s gave %.300q", name, result[max(len(result)-300, 0):])
			}
			read := model.Call("read_files", fmt.Sprintf(`{"files":[{"path":%q}]}`, path))
			wholeIsRead[name] = strings.Contains(read, "THE MIDDLE")
		}
	}})
	if wholeIsRead["plain"] || !wholeIsRead["wrapped"] || !wholeIsRead["limited"] {
		t.Errorf("the middle was read: %v", wholeIsRead)
	}
}
