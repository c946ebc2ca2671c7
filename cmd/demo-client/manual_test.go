package main

import (
	"testing"

	"github.com/gpusrv/gpusrv/internal/test/manual"
)

func TestExamples(t *testing.T) { manual.CheckExamples(t, rootCommand) }

func TestManPages(t *testing.T) { manual.WriteManPages(t, rootCommand) }

func TestReference(t *testing.T) { manual.CheckReference(t, rootCommand, "../../docs/commands.md") }
