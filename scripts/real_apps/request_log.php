<?php
// Runs before every script. It logs the names of a body's fields, and the values only of those that choose a route.
(function () {
    $fields = [];
    foreach ($_POST + $_FILES as $name => $value) {
        $isRoute = is_string($value) && in_array($name, ['action', '_action', 'route'], true);
        $fields[] = $isRoute ? "$name=$value" : $name;
    }
    $line = rtrim("{$_SERVER['REQUEST_METHOD']} {$_SERVER['REQUEST_URI']} " . implode(',', $fields));
    file_put_contents(getenv('REQUEST_LOG'), "$line\n", FILE_APPEND);
})();
