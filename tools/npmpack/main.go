//go:build tools

// Npmpack makes npm tarballs of the binaries that goreleaser has built: one for each platform, and one that starts the right one.
// It runs in the repository's root, and writes to DIST/npm.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/tidwall/gjson"
)

//go:embed clinectl.js
var starter []byte

type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Bin         map[string]string `json:"bin,omitempty"`
	Unplugged   bool              `json:"preferUnplugged,omitempty"` // Yarn cannot start a program inside a zip file
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: npmpack DIST")
	}
	if err := packAll(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func packAll(dist string) error {
	metadata, errMetadata := os.ReadFile(filepath.Join(dist, "metadata.json"))
	artifacts, errArtifacts := os.ReadFile(filepath.Join(dist, "artifacts.json"))
	out := filepath.Join(dist, "npm")
	if err := errors.Join(errMetadata, errArtifacts, os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	version := gjson.GetBytes(metadata, "version").Str
	for _, binary := range gjson.GetBytes(artifacts, `#(type=="Binary")#`).Array() {
		if err := packPlatform(out, version, binary); err != nil {
			return err
		}
	}
	// The starter does not list the platforms as its dependencies. Their names are not ours on any
	// registry, and npm would ask one for each platform that a project has left out.
	const starterPath = "bin/clinectl.js"
	top := manifest{
		Name:        "clinectl",
		Version:     version,
		License:     "MIT",
		Description: "Manage the MCP servers and skills of Cline, the coding agent",
		Bin:         map[string]string{"clinectl": starterPath},
	}
	return pack(out, top, starterPath, starter)
}

// packPlatform packs one of goreleaser's binaries, under the names that Node.js has for its platform.
func packPlatform(out, version string, binary gjson.Result) error {
	nodeName := strings.NewReplacer("windows", "win32", "amd64", "x64").Replace
	system := nodeName(binary.Get("goos").Str)
	processor := nodeName(binary.Get("goarch").Str)
	program, err := os.ReadFile(binary.Get("path").Str)
	if err != nil {
		return err
	}
	platform := manifest{
		Name:        "clinectl-" + system + "-" + processor,
		Version:     version,
		License:     "MIT",
		Description: "The program of clinectl for " + system + " on " + processor,
		OS:          []string{system},
		CPU:         []string{processor},
		Unplugged:   true,
	}
	return pack(out, platform, "bin/"+binary.Get("name").Str, program)
}

func pack(out string, m manifest, programPath string, program []byte) error {
	described, errManifest := json.MarshalIndent(m, "", "  ")
	license, errLicense := os.ReadFile("LICENSE")
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	errFiles := archive.AddFS(fstest.MapFS{
		"package/package.json":   {Data: described, Mode: 0o644},
		"package/LICENSE":        {Data: license, Mode: 0o644},
		"package/" + programPath: {Data: program, Mode: 0o755},
	})
	if err := errors.Join(errManifest, errLicense, errFiles, archive.Close(), zipped.Close()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, m.Name+"-"+m.Version+".tgz"), tarball.Bytes(), 0o644)
}
