package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// engineOptions choose the engine that has the image.
var engineOptions = []string{
	"--host", "--context", "--config", "--tls", "--tlsverify", "--connection", "--url", "--remote",
}

// askEngine returns the digest under which the image's registry knows the copy that the engine has.
func (q query) askEngine(ctx context.Context, image string) (string, error) {
	described, err := q.inspect(ctx, image)
	if isMissingImage(err) {
		return "", fmt.Errorf("%w; an image is pinned to the copy on this machine, so pull it first", err)
	}
	if err != nil {
		return "", err
	}
	var digests []string
	for _, reference := range described.Get("RepoDigests").Array() {
		repository, digest, _ := strings.Cut(reference.Str, "@")
		if q.isRepository(repository) {
			digests = append(digests, digest)
		}
	}
	switch len(digests) {
	case 0:
		return "", errors.New("the image was built or tagged here, so it has no digest that its registry knows")
	case 1:
		return digests[0], nil
	}
	// Podman lists this platform's digest beside the one for all platforms. It tells the two apart
	// only when it is asked by the image's ID.
	byID, err := q.inspect(ctx, described.Get("Id").Str)
	if err != nil {
		return "", err
	}
	if shared := byID.Get("Digest").Str; slices.Contains(digests, shared) {
		return shared, nil
	}
	return digests[0], nil
}

// isMissingImage knows the words of docker and of podman.
func isMissingImage(err error) bool {
	if err == nil {
		return false
	}
	complaint := strings.ToLower(err.Error())
	return strings.Contains(complaint, "no such image") || strings.Contains(complaint, "image not known")
}

func (q query) inspect(ctx context.Context, image string) (gjson.Result, error) {
	args := append(q.options(engineOptions), "image", "inspect", image)
	output, err := q.run(ctx, "", q.line.Path, args...)
	return gjson.Get(output, "0"), err
}

// isRepository reports whether the engine means the entry's image by this name.
func (q query) isRepository(repository string) bool {
	registry, path, _ := strings.Cut(repository, "/")
	if registry == "localhost" { // podman's name for what it has built
		return false
	}
	if q.line.Program == "podman" && path == q.name { // it adds the registry in which it found the name
		return true
	}
	return withoutDockerHub(repository) == withoutDockerHub(q.name)
}

func withoutDockerHub(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "docker.io/"), "library/")
}
