package host

import "fyne.io/fyne/v2"

// cloud is a cloud provider, with the preferences and storage that replace the local files. Any field may be nil.
type cloud struct {
	provider fyne.CloudProvider
	prefs    fyne.Preferences
	docs     fyne.Storage
}

func (a *App) currentCloud() cloud {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.cloud
}

// Preferences returns the cloud provider's preferences, or else the local ones.
func (a *App) Preferences() fyne.Preferences {
	if prefs := a.currentCloud().prefs; prefs != nil {
		return prefs
	}
	a.UniqueID() // Warns, once, if there is none.
	return a.prefs
}

// Storage returns the cloud provider's documents, or else the local ones.
func (a *App) Storage() fyne.Storage {
	if docs := a.currentCloud().docs; docs != nil {
		return docs
	}
	return &a.docs
}

// CloudProvider returns the provider in use, or nil.
func (a *App) CloudProvider() fyne.CloudProvider { return a.currentCloud().provider }

// SetCloudProvider cleans up the provider in use and sets up p. If p is nil or its setup fails, the app goes back to
// its local files. Listeners to the preferences carry over, and are told of the change.
func (a *App) SetCloudProvider(p fyne.CloudProvider) {
	old := a.currentCloud()
	if old.provider != nil {
		old.provider.Cleanup(a)
	}
	if p != nil {
		if err := p.Setup(a); err != nil {
			fyne.LogError("Cannot set up the cloud provider "+p.ProviderName(), err)
			p = nil
		}
	}
	if p == nil && old.provider == nil {
		return
	}

	next := cloud{provider: p}
	if p, ok := p.(fyne.CloudProviderPreferences); ok {
		next.prefs = p.CloudPreferences(a)
	}
	if p, ok := p.(fyne.CloudProviderStorage); ok {
		next.docs = p.CloudStorage(a)
	}
	before := a.Preferences()
	listeners := before.ChangeListeners()
	a.mu.Lock()
	a.cloud = next
	a.mu.Unlock()

	switch after := a.Preferences(); after {
	case before:
	case fyne.Preferences(a.prefs):
		a.prefs.setListeners(listeners) // They include those that it had before the cloud took over.
	default:
		for _, f := range listeners {
			after.AddChangeListener(f)
		}
	}
	for _, f := range listeners {
		f()
	}
	a.settings.notifyListeners()
}
