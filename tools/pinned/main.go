//go:build tools

// Command pinned installs the npm packages that most tests share, and prints their folder:
//
//	go run -tags tools ./tools/pinned
package main

import (
	"fmt"
	"log"

	"clinectl/internal/testutil"
)

func main() {
	dir, err := testutil.InstallNPM(testutil.Pinned...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dir)
}
