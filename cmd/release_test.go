package cmd

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// The files in testdata/release list what programs written against a release may rely on.
// At the next release, RELEASE=1 go test ./cmd -run TestReleased adds what is new. No line is ever taken out.
func keepsReleased(t *testing.T, file string, current []string) {
	t.Helper()
	path := "../testdata/release/" + file
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	if os.Getenv("RELEASE") != "" {
		all := slices.Compact(slices.Sorted(slices.Values(append(released, current...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReleasedCommandsAndFlags(t *testing.T) {
	keepsReleased(t, "commands.txt", describeCommand(Tree()))
}

func describeCommand(c *cobra.Command) []string {
	lines := []string{c.CommandPath()}
	for _, alias := range c.Aliases {
		lines = append(lines, c.CommandPath()+" alias "+alias)
	}
	describeFlag := func(flag *pflag.Flag) {
		value := " VALUE"
		if flag.NoOptDefVal != "" {
			value = ""
		}
		lines = append(lines, c.CommandPath()+" --"+flag.Name+value)
		if flag.Shorthand != "" {
			lines = append(lines, c.CommandPath()+" -"+flag.Shorthand+" is --"+flag.Name)
		}
	}
	c.LocalFlags().VisitAll(describeFlag)
	if c.HasParent() {
		// The root's flags are listed once. Those of a group, such as mcp, count for each command in it.
		c.InheritedFlags().VisitAll(func(flag *pflag.Flag) {
			if c.Root().PersistentFlags().Lookup(flag.Name) == nil {
				describeFlag(flag)
			}
		})
	}
	for _, sub := range c.Commands() {
		lines = append(lines, describeCommand(sub)...)
	}
	return lines
}

func TestReleasedRules(t *testing.T) {
	c := exec.CommandContext(t.Context(), "clinectl", "rules", "--json")
	c.Env = testutil.HomeEnv(t.TempDir())
	out, err := c.Output()
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, id := range gjson.GetBytes(out, "rules.#.id").Array() {
		ids = append(ids, id.Str)
	}
	keepsReleased(t, "rules.txt", ids)
}

func TestReleasedGoAPI(t *testing.T) {
	public := []string{"clinectl/cmd", "clinectl/config", "clinectl/skills", "clinectl/platform", "clinectl/scaffold"}
	list := append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, public...)
	out, err := exec.CommandContext(t.Context(), testutil.Require(t, "go"), list...).Output()
	if err != nil {
		t.Fatal(err)
	}
	exportFiles := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exportFiles[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exportFiles[path])
	})

	var lines []string
	for _, path := range public {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describeObject(pkg.Name()+"."+name, object)...)
			}
		}
	}
	keepsReleased(t, "api.txt", lines)
}

func describeObject(name string, object types.Object) []string {
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + describeType(object.Type())}
	}
	lines := []string{"type " + name}
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		for field := range underlying.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+describeType(field.Type()))
			}
		}
	default:
		lines[0] += " " + describeType(underlying)
	}
	onValue := types.NewMethodSet(object.Type())
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if f := method.Obj(); f.Exported() {
			lines = append(lines, fmt.Sprintf("(*%s).%s %s", name, f.Name(), describeType(f.Type())))
			if onValue.Lookup(f.Pkg(), f.Name()) != nil {
				lines = append(lines, fmt.Sprintf("(%s).%s", name, f.Name()))
			}
		}
	}
	return lines
}

// describeType leaves out what a caller cannot notice: the names of parameters, and where an internal package lies.
func describeType(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var params []*types.Var
	for param := range tuple.Variables() {
		params = append(params, types.NewParam(token.NoPos, nil, "", param.Type()))
	}
	return types.NewTuple(params...)
}
