package release

import (
	"context"
	"errors"
	"slices"
	"time"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/platform"
)

// Download has a server's launcher fetch its packages or its image, without starting the server.
// It returns errors.ErrUnsupported for a launcher that cannot do that.
func Download(ctx context.Context, env platform.Env, server config.Server) error {
	const limit = 15 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	q, err := newQuery(ctx, env, server, "")
	if err != nil {
		return err
	}
	program, args := q.downloadCommand()
	if program == "" {
		return errors.ErrUnsupported
	}
	_, err = q.run(ctx, "", program, args...)
	return err
}

// downloadCommand keeps all of a package launcher's options, so that it fills the very cache that
// the server's start then reads.
func (q query) downloadCommand() (program string, args []string) {
	line := q.line
	var options []string
	for _, option := range line.Options {
		if option.Name != "--call" {
			options = append(options, spell(option))
		}
	}
	switch line.Program {
	case "npx", "npm":
		if line.Command.Text == "" {
			options = append(options, "--package="+line.Package.Text)
		}
		return "npm", slices.Concat([]string{"exec", "--yes", "--call=exit 0"}, options)
	case "uvx", "uv":
		if line.Command.Text == "" {
			options = append(options, "--from="+line.Package.Text)
		}
		return "uv", slices.Concat([]string{"tool", "run"}, options, []string{"python", "--version"})
	}
	if line.Registry == launcher.OCI {
		pull := []string{"pull", line.Package.Text}
		if platform, named := line.Option("--platform"); named {
			pull = append(pull, spell(platform))
		}
		return line.Path, slices.Concat(q.options(engineOptions), pull)
	}
	return "", nil
}
