package launcher

import (
	"maps"
	"sync"
)

// interpreter is how a program that runs source code reads its arguments.
type interpreter struct {
	grammar
	verb      string // the word that says "run this", such as the one in "go run"
	needsVerb bool
	// needsEnding is set where a bare word would be one of the program's own commands, or a
	// script of package.json, and not a file.
	needsEnding bool
	// harmless holds the beginnings of options that take no further argument and load no code.
	harmless string
}

// interpreterTable lists them by program name. In each grammar, an option that "selects" names the
// file or module to run, and one that "adds" names code that is loaded as well.
var interpreterTable = sync.OnceValue(func() map[string]interpreter {
	shell := interpreter{grammar: grammar{clusters: true, switches: "-e -u -x"}}
	return map[string]interpreter{
		"node":    nodeInterpreter(),
		"tsx":     tsxInterpreter(),
		"ts-node": tsxInterpreter(),
		"python":  pythonInterpreter(),
		"py":      pythonInterpreter(),
		"uv":      uvInterpreter(),
		"sh":      shell,
		"bash":    shell,
		"ruby":    {grammar: grammar{switches: "-w -W0 --yjit"}},
		"php":     {grammar: grammar{switches: "-q", selects: "-f"}},
		"java":    {grammar: grammar{selects: "-jar"}, harmless: "-Xm -Xss -Dfile.encoding", needsEnding: true},
		"bun": {
			grammar:     grammar{switches: "--bun --silent --smol --hot --watch --no-install", valued: "--env-file"},
			verb:        "run",
			needsEnding: true,
		},
		"deno": {
			grammar:     grammar{switches: "-A -N -R -W -E -S -q --quiet --no-prompt --frozen --cached-only --env-file"},
			harmless:    "--allow- --deny- --unstable --no-check --no-lock --node-modules-dir",
			verb:        "run",
			needsEnding: true,
		},
		"go": {
			grammar: grammar{
				short:    map[string]string{"-C": "--directory"},
				switches: "-trimpath -race -buildvcs",
				valued:   "-tags -mod --directory",
			},
			verb:      "run",
			needsVerb: true,
		},
		"cargo": {
			grammar: grammar{
				switches: "-q --quiet -r --release --locked --frozen --offline",
				valued:   "--bin -p --package --features",
				selects:  "--manifest-path",
			},
			verb:        "run",
			needsVerb:   true,
			needsEnding: true,
		},
		"dotnet": {
			grammar: grammar{
				switches: "--no-build --no-restore",
				valued:   "-c --configuration -v --verbosity",
				selects:  "--project",
			},
			verb:        "run",
			needsEnding: true,
		},
	}
})

func nodeInterpreter() interpreter {
	return interpreter{
		grammar: grammar{
			switches:  "--enable-source-maps --use-system-ca --use-env-proxy --watch",
			valued:    "--env-file --env-file-if-exists --disable-warning --dns-result-order --unhandled-rejections",
			adds:      "-r --require --import --loader --experimental-loader",
			redirects: "--experimental-config-file --experimental-default-config-file --experimental-policy",
		},
		harmless: "--no- --trace- --experimental- --max- --stack- --permission --allow-",
	}
}

func tsxInterpreter() interpreter {
	tsx := nodeInterpreter()
	tsx.switches += " --esm --transpile-only -T"
	tsx.needsEnding = true
	return tsx
}

func pythonInterpreter() interpreter {
	return interpreter{grammar: grammar{
		clusters: true,
		short:    map[string]string{"-m": "--module"},
		switches: "-u -B -O -E -s -S -q -b -3",
		valued:   "-X",
		selects:  "--module",
	}}
}

// uvInterpreter reads "uv run", which has most options in common with uvx.
func uvInterpreter() interpreter {
	run := uvx()
	run.short = maps.Clone(run.short)
	run.short["-m"] = "--module"
	run.switches += " --frozen --locked --no-sync --no-dev --no-project --all-extras --active --script"
	run.valued += " --directory --project --env-file --extra --group"
	run.selects = "--module"
	return interpreter{grammar: run, verb: "run", needsVerb: true, needsEnding: true}
}
