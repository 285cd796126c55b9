// What must work where the other scripts cannot: in an old browser, or when they fail to arrive.
// It is therefore no module, and keeps to syntax that every browser knows.

(function () {
  var RETRY_MS = 2000;
  // The controls, the phrase and its type at their smallest; see stage.js.
  var CONTROLS_PX = 76, PHRASE_PX = 54, LETTER_PX = 9, LINE_PX = 17.25;

  function byId(id) {
    return document.getElementById(id);
  }

  function browserFits() {
    // Browsers that have `at` also have the newest syntax of our modules. Safari does from 15.4.
    return Boolean([].at && window.PointerEvent && window.visualViewport && window.AbortController);
  }

  /** By the screen, since a window can be enlarged and a phone turned. */
  function screenFits(needs) {
    function fits(width, height) {
      var phrase = Math.ceil((needs.longestPhrase * LETTER_PX) / width) * LINE_PX;
      return width >= needs.width && height >= needs.height + CONTROLS_PX + Math.max(PHRASE_PX, phrase);
    }
    var sides = [Math.max(screen.width, innerWidth), Math.max(screen.height, innerHeight)];
    return fits(sides[0], sides[1]) || fits(sides[1], sides[0]);
  }

  addEventListener("DOMContentLoaded", function () {
    var address = byId("withdrawal-address");
    if (address) address.textContent = address.href; // only the browser knows it behind a proxy

    var form = byId("consent");
    if (!form || (browserFits() && screenFits(JSON.parse(form.getAttribute("data-needs"))))) return;
    form.parentNode.innerHTML = byId("unfit-page").innerHTML;
    byId(browserFits() ? "unfit-browser" : "unfit-screen").hidden = true;
  });

  // A module that failed to load is never fetched again by the same page.
  addEventListener("error", function (event) {
    if (event.target.tagName !== "SCRIPT") return;
    setTimeout(function retry() {
      if (!byId("begin")) return; // other pages work without theirs
      fetch(event.target.src, { cache: "reload" }).then(
        function () { location.reload(); },
        function () { setTimeout(retry, RETRY_MS); }
      );
    }, RETRY_MS);
  }, true);
})();
