// The few parts of the extension API that are used here.

interface ChromeEvent<Listener> {
  addListener(listener: Listener): void;
}

declare const chrome: {
  action: {
    setBadgeText(details: { text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { color: string }): Promise<void>;
  };
  alarms: { create(name: string, when: { periodInMinutes: number }): Promise<void>; onAlarm: ChromeEvent<() => void> };
  runtime: { onStartup: ChromeEvent<() => void> };
  storage: {
    session: {
      get(key: "address"): Promise<{ address?: string }>;
      set(items: { address: string }): Promise<void>;
      onChanged: ChromeEvent<() => void>;
    };
  };
  tabs: { query(filter: { url: string }): Promise<{ url?: string }[]>; onUpdated: ChromeEvent<() => void> };
};
