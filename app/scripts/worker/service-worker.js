// Shows push messages, and a page of its own when the site cannot be reached. It keeps nothing else, so it can never
// serve an old version. The server sets `self.ASSETS` before this.

const OFFLINE_PAGE = "/offline";
const KEPT = [OFFLINE_PAGE, `${self.ASSETS}/site.css`, `${self.ASSETS}/pieces/black-king.svg`];

self.addEventListener("install", (event) => {
  event.waitUntil(caches.open(self.ASSETS).then((cache) => cache.addAll(KEPT)));
  self.skipWaiting();
});

self.addEventListener("activate", (event) => {
  const takeOver = async () => {
    for (const name of await caches.keys()) {
      if (name !== self.ASSETS) await caches.delete(name);
    }
    await self.clients.claim();
  };
  event.waitUntil(takeOver());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  const isPage = request.mode === "navigate" && request.method === "GET";
  if (isPage || KEPT.includes(path)) {
    event.respondWith(fetch(request).catch(() => caches.match(isPage ? OFFLINE_PAGE : path)));
  }
});

self.addEventListener("push", (event) => {
  const { title, body, path, icon } = event.data.json();
  // One for the same game or challenge takes the place of the last.
  event.waitUntil(self.registration.showNotification(title, { body, icon, tag: path, renotify: true, data: path }));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const show = async (path) => {
    const open = await self.clients.matchAll({ type: "window" });
    // No other tab is taken over, since a game may be running in it.
    await (open.find((tab) => new URL(tab.url).pathname === path)?.focus() ?? self.clients.openWindow(path));
  };
  event.waitUntil(show(event.notification.data));
});
