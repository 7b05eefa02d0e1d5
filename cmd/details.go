package cmd

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
)

// details is a list of labelled values.
type details []detail

type detail struct{ label, value string }

// add gives each value that is not empty a line.
func (d *details) add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			*d = append(*d, detail{label, value})
		}
	}
}

// addLaunch says all that a server starts or dials.
func (d *details) addLaunch(server config.Server) {
	if server.Type == config.Stdio {
		d.add("runs", server.Target())
	} else {
		d.add("contacts", server.URL+" ("+transportWord(server.Type)+")")
	}
	d.add("in folder", server.Cwd)
	d.add("env", pairs(server.Env, "=")...)
	d.add("headers", pairs(server.Headers, ": ")...)
}

// without returns the lines that other lacks, each with a word before its label.
func (d *details) without(other details, word string) (rest details) {
	for _, line := range *d {
		if !slices.Contains(other, line) {
			rest.add(word+": "+line.label, line.value)
		}
	}
	return rest
}

// print never cuts a value to fit the terminal: these are read to decide what may run.
func (d *details) print(p diag.Printer, title string) {
	rows := make([][]diag.Styled, len(*d))
	for i, line := range *d {
		if i > 0 && (*d)[i-1].label == line.label {
			line.label = ""
		}
		rows[i] = []diag.Styled{diag.Dim.Of("  " + line.label), diag.Plain.Of(line.value)}
	}
	p.Width = 0
	p.Line("%s", diag.Bold.Of(title))
	p.Table(nil, rows)
}

func pairs(values map[string]string, separator string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+separator+values[name])
	}
	return lines
}
