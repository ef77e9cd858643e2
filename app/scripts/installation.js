// Registers the service worker, and subscribes to push messages for the inbox's page. Both need HTTPS.
{
  const registered = navigator.serviceWorker?.register("/service-worker.js").catch(() => null);

  // Gives the endpoint and the two keys, or fails with a sentence for the user.
  window.subscribeToPush = async (applicationServerKey) => {
    if (!window.PushManager || !registered) {
      throw "This browser has no push messages here. They need HTTPS, and on an iPhone the site on the home screen.";
    }
    if ((await Notification.requestPermission()) !== "granted") {
      throw "Notifications are not allowed for this site. Allow them in the browser's settings.";
    }
    try {
      const { pushManager } = (await registered) && (await navigator.serviceWorker.ready);
      // An earlier one may be for another key or member.
      await (await pushManager.getSubscription())?.unsubscribe();
      const { endpoint, keys } = (
        await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey })
      ).toJSON();
      return [endpoint, keys.p256dh, keys.auth];
    } catch {
      throw "This browser could not reach its push service. Try again later.";
    }
  };
}
