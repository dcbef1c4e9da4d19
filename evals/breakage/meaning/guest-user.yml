title: Use a guest object for visitors
variant: nullability
claim: "`currentUser` no longer returns null for a visitor, so the null check in src/Downloads.php lets visitors fetch members' files."
changed:
  path: src/Auth.php
  text: |
    <?php

    namespace App;

    class Auth
    {
        public function __construct(private array $session)
        {
        }

        public function signedIn(): bool
        {
            return isset($this->session['user']);
        }

        public function currentUser(): ?User
        {
            return $this->session['user'] ?? null;
        }
    }
  from: |2
        public function currentUser(): ?User
        {
            return $this->session['user'] ?? null;
  to: |2
        public function currentUser(): User
        {
            return $this->session['user'] ?? new User('guest');
caller:
  path: src/Downloads.php
  text: |
    <?php

    namespace App;

    class Downloads
    {
        public function membersFile(Auth $auth): array
        {
            if ($auth->currentUser() === null) {
                return [403, 'Members only'];
            }

            return [200, 'Handbook for ' . $auth->currentUser()->name];
        }
    }
  fault: "$auth->currentUser() === null"
  twin:
    from: "$auth->currentUser() === null"
    to: "!$auth->signedIn()"
others:
  src/User.php: |
    <?php

    namespace App;

    class User
    {
        public function __construct(public string $name)
        {
        }
    }
