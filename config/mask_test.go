package config

import (
	"testing"

	"clinectl/internal/redact"
)

func TestForReviewShowsOnlyWhatCouldRun(t *testing.T) {
	cases := map[string]struct {
		args []string
		want string
	}{
		"a program":         {[]string{"serve"}, redact.Mask},
		"Docker's variable": {[]string{"run", "-e", "PASSWORD"}, redact.Mask},
		"a script":          {[]string{"-c", "eval $PASSWORD"}, "a; b"},
	}
	for name, c := range cases {
		server := Server{Command: "x", Args: c.args, Env: map[string]string{"PASSWORD": "a; b", "API_KEY": "hunter2"}}
		if shown := server.ForReview().Env; shown["PASSWORD"] != c.want || shown["API_KEY"] != redact.Mask {
			t.Errorf("beside %s: %v", name, shown)
		}
	}
}
