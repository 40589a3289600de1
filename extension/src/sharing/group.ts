// Which tabs the agent may reach: those that the person shared, and its own. They stand in a named tab group.
// The list is in the browser's memory, so it outlasts this worker and the server, and ends with the browser.

const LOOK = { title: "Porthole", color: "cyan" };
const NO_GROUP = -1;

/** Each tab with its group. A popup's window can have none. */
const members = new Map<number, number>();

const save = (): Promise<void> => chrome.storage.session.set({ shared: [...members] });

export const memberIds = (): number[] => [...members.keys()];

export async function loadMembers(): Promise<void> {
  for (const [tabId, groupId] of (await chrome.storage.session.get("shared")).shared ?? []) members.set(tabId, groupId);
}

export async function join(tabId: number): Promise<void> {
  const { windowId } = await chrome.tabs.get(tabId);
  const inUse = new Set(members.values());
  const known = (await chrome.tabGroups.query({ windowId })).find(({ id }) => inUse.has(id));
  const place = known ? { groupId: known.id } : { createProperties: { windowId } };
  const groupId = await chrome.tabs.group({ tabIds: tabId, ...place }).catch(() => NO_GROUP);
  if (groupId !== NO_GROUP && !known) await chrome.tabGroups.update(groupId, LOOK);
  members.set(tabId, groupId);
  await save();
}

export async function leave(tabId: number): Promise<void> {
  const groupId = members.get(tabId);
  members.delete(tabId);
  await save();
  const tab = await chrome.tabs.get(tabId).catch(() => undefined);
  if (tab && tab.groupId === groupId && groupId !== NO_GROUP) await chrome.tabs.ungroup(tabId);
}

/** Whether a member was closed, or dragged out. */
export async function hasLeft(tabId: number): Promise<boolean> {
  return members.has(tabId) && (await chrome.tabs.get(tabId).catch(() => undefined))?.groupId !== members.get(tabId);
}

/** The browser puts a link's new tab into its opener's group. That shares nothing, and must not look as if it did. */
export async function turnAwayStranger(tabId: number): Promise<void> {
  if (members.size === 0 || members.has(tabId)) return;
  const { groupId } = await chrome.tabs.get(tabId);
  if (groupId !== NO_GROUP && [...members.values()].includes(groupId)) await chrome.tabs.ungroup(tabId);
}

/** A browser that restores its tabs restores the group too. */
export async function dissolveStaleGroups(): Promise<void> {
  for (const { id } of await chrome.tabGroups.query(LOOK)) {
    if ([...members.values()].includes(id)) continue;
    for (const tab of await chrome.tabs.query({ groupId: id })) await chrome.tabs.ungroup(tab.id);
  }
}
