// Type-checks the packages that hold the named files, as far as that can be done without their dependencies.
// Usage: go run check.go ROOT FILE...   It prints PATH:LINE: error: MESSAGE and runs none of the code it reads.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	root       = os.Args[1]
	fileSet    = token.NewFileSet()
	standard   = importer.ForCompiler(fileSet, "source", nil)
	modules    = map[string]string{}
	imported   = map[string]*types.Package{}
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func folderOf(path string) string {
	for module := path; module != "."; module = filepath.Dir(module) {
		if folder, found := modules[module]; found {
			return filepath.Join(folder, strings.TrimPrefix(path, module))
		}
		if module == "/" {
			break
		}
	}
	return ""
}

func load(path string) (*types.Package, error) {
	folder := folderOf(path)
	if folder == "" && !strings.Contains(strings.Split(path, "/")[0], ".") {
		return standard.Import(path)
	}
	if _, seen := imported[path]; !seen && folder != "" {
		imported[path] = nil
		if own := describe(folder); len(own.GoFiles)+len(own.CgoFiles) > 0 {
			imported[path] = check(path, folder, slices.Concat(own.GoFiles, own.CgoFiles), false)
		}
	}
	if imported[path] == nil {
		return nil, errors.New("not in the repository")
	}
	return imported[path], nil
}

func describe(folder string) *build.Package {
	context := build.Default
	context.CgoEnabled = true
	description, _ := context.ImportDir(folder, 0)
	return description
}

func check(path, folder string, names []string, report bool) *types.Package {
	complain := func(at token.Position, message string) {
		if relative, err := filepath.Rel(root, at.Filename); report && err == nil {
			fmt.Printf("%s:%d: error: %s\n", filepath.ToSlash(relative), at.Line, strings.Split(message, "\n")[0])
		}
	}
	var files []*ast.File
	for _, name := range names {
		name = filepath.Join(folder, name)
		file, err := parser.ParseFile(fileSet, name, nil, parser.SkipObjectResolution)
		if err != nil {
			complain(token.Position{Filename: name, Line: 1}, "syntax error")
		}
		if file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{
		Importer: importerFunc(load), FakeImportC: true, IgnoreFuncBodies: !report,
		Error: func(err error) { complain(fileSet.Position(err.(types.Error).Pos), err.(types.Error).Msg) },
	}
	checked, _ := config.Check(path, fileSet, files, nil)
	return checked
}

func main() {
	// With cgo on, reading the standard library would start a C compiler.
	build.Default.CgoEnabled = false
	filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Base(path) == "go.mod" {
			text, _ := os.ReadFile(path)
			if match := moduleLine.FindSubmatch(text); match != nil {
				modules[string(match[1])] = filepath.Dir(path)
			}
		}
		return nil
	})
	done := map[string]bool{}
	for _, file := range os.Args[2:] {
		if folder := filepath.Dir(filepath.Join(root, file)); !done[folder] {
			done[folder] = true
			own := describe(folder)
			check(own.Name, folder, slices.Concat(own.GoFiles, own.CgoFiles, own.TestGoFiles), true)
			check(own.Name+"_test", folder, own.XTestGoFiles, true)
		}
	}
}
